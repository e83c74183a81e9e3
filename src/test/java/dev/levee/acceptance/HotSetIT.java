package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.user;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Lists;
import dev.levee.stack.QueryLog;
import dev.levee.stack.Stack;
import dev.levee.stack.Unchecked;
import dev.levee.timing.Deadline;
import dev.levee.timing.Timing;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Three pods whose entries live two seconds. */
class HotSetIT extends Acceptance {
  private static final Duration TTL = Duration.ofSeconds(2);

  @Override
  Optional<Stack> ownStack() {
    return Optional.of(new Stack().with("LEVEE_CACHE_TTL", "2s").startPods(3));
  }

  @Test
  @Timing
  void aHotKeyNeverMakesAReaderWaitAndIsRefreshedOnceForAllPods() {
    int ttls = Trial.size(5, 10);
    String id = a.newProduct(1);
    a.admin("PUT", "/v1/users/" + id, user()).send().expect(201);
    List<String> paths = List.of("/v1/products/" + id, "/v1/users/" + id);
    pods().forEach(pod -> paths.forEach(path -> awaitInMemory(() -> pod.admin("GET", path))));
    List<String> tiers = new ArrayList<>();

    try (QueryLog log = database.queryLog()) {
      Instant end = Instant.now().plus(TTL.multipliedBy(ttls));
      for (int i = 0; Instant.now().isBefore(end); i++) {
        tiers.add(pod(i).admin("GET", paths.get(i % 2)).send().expect(200).cacheStatus());
        Unchecked.sleep(Duration.ofMillis(5));
      }

      List<Long> loads =
          Stream.of("FROM products", "FROM users").map(table -> loadsOf(log, table, id)).toList();
      Map<String, Long> seen = tiers.stream().collect(groupingBy(Function.identity(), counting()));
      Trial.report("two hot keys over %d TTLs on 3 pods: %s, loads %s", ttls, seen, loads);
      Deadline.expect(() -> assertThat(seen).containsOnlyKeys(LOCAL));
      Deadline.expect(
          () -> assertThat(loads).allSatisfy(count -> assertThat(count).isBetween(1L, 2L * ttls)));
    }
  }

  @Test
  void aKeyThatIsReadOnceExpires() {
    String id = a.newProduct(1);
    a.price(id);

    Unchecked.sleep(TTL.multipliedBy(3).dividedBy(2));

    assertThat(a.getProduct(id).send().cacheStatus()).isEqualTo(MISS);
  }

  @Test
  @Timing
  void aRestartedPodAnswersItsFirstRequestFromMemory() {
    String id = a.newProduct(1);
    awaitInMemory(() -> a.getProduct(id));
    await().until(() -> hotIds("product").contains(id));

    b.pod().stop();
    b.pod().start();

    assertAnsweredBy(LOCAL, b.getProduct(id).send().expect(200));
  }

  @Test
  void theSetKeepsAtMostAThousandOfTheLatestKeys() {
    List<String> ids = a.newProducts(1300);

    for (List<String> wave : Lists.partition(ids, 130)) {
      awaitInMemory(() -> a.get("/v1/products" + Client.idQuery(wave)));
      await().until(() -> hotIds("product").containsAll(wave));
    }

    assertThat(hotIds("product")).hasSizeBetween(800, 1000).doesNotContain(ids.get(0));
  }

  private static long loadsOf(QueryLog log, String table, String id) {
    return Stream.of("loads", "chores")
        .flatMap(lane -> log.packets(lane).stream())
        .filter(packet -> packet.contains(table) && packet.contains(id))
        .count();
  }
}
