package dev.levee.acceptance;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Database;
import dev.levee.stack.Http.Call;
import dev.levee.stack.Load;
import dev.levee.stack.Reply;
import dev.levee.stack.Stack;
import dev.levee.stack.Unchecked;
import dev.levee.timing.Deadline;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/** Tests against pods A and B: the shared ones, unless the class brings a stack of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Acceptance {
  static final String LOCAL = "levee; hit; detail=local";
  static final String REDIS = "levee; hit; detail=redis";
  static final String FILTER = "levee; hit; detail=filter";
  static final String MISS = "levee; fwd=miss";

  static {
    Awaitility.setDefaultPollInterval(Duration.ofMillis(25));
    Awaitility.setDefaultTimeout(Duration.ofSeconds(20));
  }

  Stack shop;
  Database database;
  Client a;
  Client b;
  private Optional<Stack> own = Optional.empty();

  /** A started stack, for a class that disturbs its pods or needs other settings. */
  Optional<Stack> ownStack() {
    return Optional.empty();
  }

  @BeforeAll
  void openShop() {
    own = ownStack();
    shop = own.orElseGet(Stack::shared);
    database = shop.database();
    a = pod(0);
    b = pod(1);
    awaitSettled();
  }

  @AfterAll
  void closeShop() {
    own.ifPresent(Stack::close);
  }

  Client pod(int turn) {
    return new Client(shop.pod(turn));
  }

  List<Client> pods() {
    return shop.pods().stream().map(Client::new).toList();
  }

  /** Sends the same request to A and B at the same moment. */
  List<Reply> onBoth(Function<Client, Call> request) {
    return Load.replies(2, 2, turn -> request.apply(pod(turn)));
  }

  /** Waits until every pod holds its lease, has read the log and has built its filters. */
  void awaitSettled() {
    for (Client pod : pods()) {
      await()
          .atMost(Duration.ofMinutes(2))
          .untilAsserted(
              () -> {
                JsonObject status = pod.pod().status();
                assertThat(status.getJsonObject("lease").getBoolean("held")).isTrue();
                assertThat(status.getJsonObject("log").getLong("lag")).isZero();
                assertThat(status.getJsonObject("filters").encode()).doesNotContain("building");
              });
    }
  }

  /**
   * A crowd of writers. Like any client, one that is told 503 sends the same request again: a busy
   * machine may shed a few.
   */
  static List<Reply> race(int total, int atOnce, IntFunction<Call> request) {
    List<Call> calls = IntStream.range(0, total).mapToObj(request).toList();
    List<Reply> replies = Load.replies(total, atOnce, calls::get);
    int[] shed = IntStream.range(0, total).filter(i -> replies.get(i).status() == 503).toArray();
    if (shed.length > 0) {
      Trial.report("%d of %d requests were shed and sent again", shed.length, total);
      Load.run(shed.length, 8, n -> calls.get(shed[n]), (reply, n) -> replies.set(shed[n], reply));
    }
    return replies;
  }

  long mismatches() {
    return pods().stream()
        .mapToLong(pod -> pod.pod().status().getJsonObject("audit").getLong("mismatches"))
        .sum();
  }

  /** The start of the running slot, which has half a minute to go at least. */
  Instant runningSlot() {
    return await()
        .atMost(Duration.ofSeconds(40))
        .until(
            () -> a.read("/v1/deals"),
            page -> page.getInstant("endsAt").isAfter(Instant.now().plusSeconds(30)))
        .getInstant("startsAt");
  }

  /** Plain SQL has a second in which to show. */
  void commitAndWaitASecond(String sql, Object... values) {
    database.execute(sql, values);
    Unchecked.sleep(Duration.ofSeconds(1));
  }

  /** The members of the hot set of a kind. */
  List<String> hotIds(String kind) {
    return shop.redis().keys("*{hot:" + kind + "}").stream()
        .flatMap(key -> shop.redis().call("ZRANGE", key, "0", "-1").lines())
        .toList();
  }

  static Reply awaitInMemory(Supplier<Call> read) {
    return await().until(() -> read.get().send(), reply -> reply.cacheStatus().equals(LOCAL));
  }

  /** A pod that is starved of CPU loses its lease, and rightly asks MySQL. */
  static void assertAnsweredBy(String tier, Reply reply) {
    Deadline.expect(() -> assertThat(reply.cacheStatus()).isEqualTo(tier));
  }

  /** Sends a request that must be refused, and returns the problem. */
  static JsonObject refused(Call call, int status, String code) {
    return problem(call.send(), status, code);
  }

  static JsonObject problem(Reply reply, int status, String code) {
    assertThat(reply.expect(status).header("Content-Type")).startsWith("application/problem+json");
    assertThat(reply.json().getMap())
        .containsEntry("status", status)
        .containsEntry("code", code)
        .containsKeys("type", "title", "detail");
    return reply.json();
  }

  /** How often each outcome came: a status, with the problem's code if there is one. */
  static Map<String, Long> outcomes(Collection<Reply> replies) {
    return replies.stream().collect(groupingBy(Acceptance::outcome, counting()));
  }

  private static String outcome(Reply reply) {
    return reply.status() < 400
        ? "" + reply.status()
        : reply.status() + " " + reply.json().getString("code");
  }
}
