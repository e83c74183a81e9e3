package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.dealLine;
import static dev.levee.acceptance.Bodies.line;
import static dev.levee.acceptance.Bodies.offer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Pod;
import dev.levee.stack.QueryLog;
import dev.levee.stack.ShiftedClock;
import dev.levee.stack.Stack;
import dev.levee.stack.Tokens;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Pods that disagree on the time of day, and on the length of a slot. */
class ClocksIT extends Acceptance {
  private static final int SLOT_SECONDS = 4;
  private static final Duration AHEAD = Duration.ofHours(25);

  private final ShiftedClock clockOfB = new ShiftedClock();

  @Override
  Optional<Stack> ownStack() {
    clockOfB.set(AHEAD);
    Stack stack = new Stack().with("LEVEE_DEALS_SLOT", SLOT_SECONDS + "s");
    stack.addPod(Map.of()).launch();
    stack.addPod(clockOfB.settings()).launch();
    stack.pods().forEach(Pod::awaitReady);
    return Optional.of(stack);
  }

  @Test
  void aPodThatIsADayAheadExpiresNoHoldAndPurgesNoKey() {
    String id = a.newStock(10);
    String held = a.hold(id, cart(line(id, 1)));
    Instant asked = Instant.now();
    JsonObject fromB =
        b.reserve(cart(line(id, 1)).put("holdSeconds", 60)).send().expect(201).json();
    Instant answered = Instant.now();

    // Until both pods have purged, which they do every ten seconds.
    try (QueryLog log = database.queryLog()) {
      await()
          .pollInterval(Duration.ofMillis(500))
          .until(() -> log.count("chores", "DELETE FROM idempotency_keys") >= 2);
    }

    assertThat(a.reservation(held).getString("status")).isEqualTo("held");
    assertThat(b.hold(id, cart(line(id, 1)))).isEqualTo(held);
    assertThat(fromB.getInstant("expiresAt"))
        .isBetween(asked.plusSeconds(59), answered.plusSeconds(61));
    assertThat(b.read("/v1/deals").getInstant("startsAt")).isBeforeOrEqualTo(Instant.now());
  }

  @Test
  void aPodThatIsBehindAcceptsNoExpiredToken() {
    long now = Instant.now().getEpochSecond();
    String expired =
        Tokens.sign(Tokens.claims("late", "admin").put("iat", now - 7200).put("exp", now - 60));
    clockOfB.set(Duration.ofHours(-1));
    try {
      b.get("/v1/admin/status").as(expired).send().expect(401);
    } finally {
      clockOfB.set(AHEAD);
    }
  }

  @Test
  void aChangeOfTheSlotsLengthTakesEffectOnAllPodsAtOneBoundary() {
    Pod changed = shop.addPod(Map.of("LEVEE_DEALS_SLOT", "1h"));
    changed.start();
    List<Client> pods = List.of(a, b, new Client(changed));
    NavigableMap<Instant, Instant> slots = new TreeMap<>();

    await()
        .until(() -> pods.stream().filter(pod -> endsOnTheHour(pod, slots)).count() == pods.size());
    slots
        .headMap(slots.lastKey())
        .forEach((start, end) -> assertThat(slots.higherKey(start)).isAfterOrEqualTo(end));

    String id = a.newStock(10);
    a.putSlot(runningSlot(), List.of(offer(id, 60).put("quantity", 2))).send().expect(200, 201);
    assertThat(outcomes(race(6, 1, i -> pods.get(i % 3).reserve(cart(dealLine(id, 1))))))
        .isEqualTo(Map.of("201", 2L, "409 deal-sold-out", 4L));
  }

  /** Notes the pod's slot, which must be what any other pod has said of it. */
  private static boolean endsOnTheHour(Client pod, Map<Instant, Instant> slots) {
    JsonObject page = pod.read("/v1/deals");
    Instant start = page.getInstant("startsAt");
    Instant end = page.getInstant("endsAt");
    assertThat(slots.computeIfAbsent(start, first -> end)).isEqualTo(end);
    return end.getEpochSecond() % 3600 == 0
        && Duration.between(start, end).toSeconds() > SLOT_SECONDS;
  }
}
