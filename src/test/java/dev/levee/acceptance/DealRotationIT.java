package dev.levee.acceptance;

import static dev.levee.acceptance.Acceptance.refused;
import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.dealIds;
import static dev.levee.acceptance.Bodies.dealLine;
import static dev.levee.acceptance.Bodies.json;
import static dev.levee.acceptance.Bodies.objects;
import static dev.levee.acceptance.Bodies.offer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.MySqlServer;
import dev.levee.stack.Pod;
import dev.levee.stack.QueryLog;
import dev.levee.stack.Reply;
import dev.levee.stack.Stack;
import dev.levee.stack.Unchecked;
import dev.levee.timing.Deadline;
import dev.levee.timing.Timing;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** One shop's first minute of two-second slots, with MySQL and each pod in another time zone. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DealRotationIT extends Acceptance {
  private static final int PER_SLOT = 4;
  private static final int CANDIDATES = 10;

  /** A pod knows MySQL's clock only to within a round trip. */
  private static final Duration CLOCK_ERROR = Duration.ofMillis(10);

  @AutoClose private final MySqlServer mysql = new MySqlServer("--default-time-zone=+05:45");

  @Override
  Optional<Stack> ownStack() {
    Stack stack =
        new Stack(mysql).with("LEVEE_DEALS_SLOT", "2s").with("LEVEE_DEALS_PER_SLOT", "" + PER_SLOT);
    Stream.of("America/Los_Angeles", "Asia/Tokyo")
        .forEach(zone -> stack.addPod(Map.of("TZ", zone)).launch());
    stack.pods().forEach(Pod::awaitReady);
    return Optional.of(stack);
  }

  @Test
  @Order(1)
  @Timing
  void aDealEndsWithItsSlotAndAnEarlierHoldKeepsItsPrice() {
    String ending = a.newStock(10);
    String next = a.newStock(10);
    Instant start = a.read("/v1/deals").getInstant("endsAt").plusSeconds(2);
    a.putSlot(start, List.of(offer(ending, 60))).send().expect(200, 201);
    a.putSlot(start.plusSeconds(2), List.of(offer(next, 70))).send().expect(200, 201);
    a.hold(cart(Bodies.line(ending, 1)));
    b.hold(cart(Bodies.line(ending, 1)));

    sleepUntil(start);
    Reply hold = b.reserve(cart(dealLine(ending, 1))).send();
    List<Reply> pages = onBoth(pod -> pod.get("/v1/deals"));
    assertStillInSlot(start);
    String held = hold.expect(201).json().getString("id");
    pages.forEach(page -> assertThat(dealIds(page.expect(200).json())).containsExactly(ending));

    sleepUntil(start.plusSeconds(2));
    pages = onBoth(pod -> pod.get("/v1/deals"));
    pods().forEach(pod -> refused(pod.reserve(cart(dealLine(ending, 1))), 409, "deal-over"));
    JsonObject paid = a.advance(held, "confirm").send().expect(200).json();
    assertThat(objects(paid, "lines").get(0).getInteger("unitPrice")).isEqualTo(60);
    assertStillInSlot(start.plusSeconds(2));
    pages.forEach(page -> assertThat(dealIds(page.expect(200).json())).containsExactly(next));
  }

  @Test
  @Order(2)
  @Timing
  void candidatesFillEverySlotInTurnWithoutAGap() {
    await().until(() -> dealIds(b.read("/v1/deals")).isEmpty());
    List<String> candidates = a.newStocks(CANDIDATES, 10);
    String soldOut = a.newStock(0);
    Stream.concat(Stream.of(soldOut), candidates.stream()).forEach(this::nominate);
    assertThat(b.readAll("/v1/deals/candidates?limit=4")).hasSize(CANDIDATES + 1);
    Deadline.await(Duration.ofSeconds(5), () -> dealIds(b.read("/v1/deals")).size() == PER_SLOT);
    // A slot that has only just been drawn has no lists until the keeper's next round.
    sleepUntil(Instant.now().plusSeconds(2));
    int boundaries = Trial.size(5, 30);

    SortedMap<Instant, List<String>> lineUps;
    long queries;
    try (QueryLog log = database.queryLog()) {
      lineUps = readAcross(boundaries);
      queries = log.count("loads", "deal_items");
    }

    assertThat(lineUps.values().stream().flatMap(List::stream)).hasSameElementsAs(candidates);
    // The first three slots may have been drawn while the candidates were still arriving.
    List<String> shown = lineUps.values().stream().skip(3).flatMap(List::stream).toList();
    List<Integer> turns =
        candidates.stream().map(id -> Collections.frequency(shown, id)).sorted().toList();
    Trial.report("turns of each candidate: %s", turns);
    assertThat(turns.get(CANDIDATES - 1) - turns.get(0)).isLessThanOrEqualTo(2);
    Deadline.expect(() -> assertThat(queries).isZero());
  }

  @Test
  @Order(3)
  void withoutRedisEachPodLoadsEachLineUpOnceAndTheListsComeBack() {
    shop.redis().kill();

    try (QueryLog log = database.queryLog()) {
      int slots = readAcross(2).size();
      long queries = log.count("loads", "deal_items");
      Trial.report("without Redis: %d line-up queries for %d slots on 2 pods", queries, slots);
      assertThat(queries).isBetween(1L, 2L * slots);
    }

    shop.redis().start();
    await().until(() -> !shop.redis().keys("*{deals-a:*}").isEmpty());
    assertThat(shop.redis().keys("*{deals-b:*}")).isNotEmpty();
  }

  /** Reads both pods steadily, checks every page, and returns what each slot showed. */
  private SortedMap<Instant, List<String>> readAcross(int boundaries) {
    SortedMap<Instant, List<String>> lineUps = new TreeMap<>();
    int reads = 0;
    for (; lineUps.size() <= boundaries; reads++) {
      readAPage(pod(reads), lineUps);
    }
    Trial.report("%d good pages across %d boundaries", reads, boundaries);
    Deadline.expect(
        () ->
            assertThat(lineUps.lastKey())
                .isEqualTo(lineUps.firstKey().plusSeconds(2L * boundaries)));
    return lineUps;
  }

  private static void readAPage(Client pod, Map<Instant, List<String>> lineUps) {
    Instant asked = Instant.now();
    JsonObject page = pod.get("/v1/deals").send().expect(200).json();
    Instant startsAt = page.getInstant("startsAt");
    assertThat(startsAt).isBeforeOrEqualTo(Instant.now().plus(CLOCK_ERROR));
    assertThat(page.getInstant("endsAt"))
        .isAfter(asked.minus(CLOCK_ERROR))
        .isEqualTo(startsAt.plusSeconds(2));
    assertThat(dealIds(page))
        .hasSize(PER_SLOT)
        .doesNotHaveDuplicates()
        .isEqualTo(lineUps.computeIfAbsent(startsAt, first -> dealIds(page)));
  }

  private void nominate(String id) {
    String path = "/v1/deals/candidates/" + id;
    a.admin("PUT", path, json("{'price':50}")).send().expect(201);
    assertThat(b.read(path)).isEqualTo(offer(id, 50).put("currency", "GBP"));
  }

  private static void assertStillInSlot(Instant start) {
    Deadline.expect(() -> assertThat(Instant.now()).isBefore(start.plusSeconds(2)));
  }

  private static void sleepUntil(Instant time) {
    Unchecked.sleep(Duration.between(Instant.now(), time).plus(CLOCK_ERROR));
  }
}
