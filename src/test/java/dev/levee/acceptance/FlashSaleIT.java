package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.line;
import static org.assertj.core.api.Assertions.assertThat;

import dev.levee.stack.QueryLog;
import dev.levee.stack.Reply;
import dev.levee.stack.Unchecked;
import dev.levee.timing.Deadline;
import dev.levee.timing.Timing;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Many buyers, few units, both pods. */
class FlashSaleIT extends Acceptance {
  @Test
  void fiveHundredAtOnceTakeTenUnits() {
    String id = a.newStock(10);

    List<Reply> replies = race(500, 500, i -> pod(i).reserve(cart(line(id, 1))));

    assertThat(outcomes(replies)).isEqualTo(Map.of("201", 10L, "409 out-of-stock", 490L));
    assertThat(b.available(id)).isZero();
    b.assertCounts(id, 10, 10);
  }

  @Test
  void ofTenThousandBuyersAHundredWinAndKeepTheirWin() {
    String id = a.newStock(100);
    JsonObject cart = cart(line(id, 1));

    List<Reply> replies = race(10_000, 256, i -> pod(i).reserve(id + i, cart));

    assertThat(outcomes(replies)).isEqualTo(Map.of("201", 100L, "409 out-of-stock", 9_900L));
    for (int i = 0; i < replies.size(); i++) {
      if (replies.get(i).succeeded()) {
        Reply retry = pod(i + 1).reserve(id + i, cart).send().expect(201);
        assertThat(retry.json()).isEqualTo(replies.get(i).json());
      }
    }
    b.assertCounts(id, 100, 100);
  }

  @Test
  @Timing
  void onceSoldOutRefusalsCostMySqlNextToNothing() {
    String id = a.newStock(1);
    JsonObject cart = cart(line(id, 1));
    a.hold(cart);
    assertRefused(onBoth(pod -> pod.reserve(cart)));

    try (QueryLog log = database.queryLog()) {
      assertRefused(race(5_000, 256, i -> pod(i).reserve(cart)));

      int packets = log.packets("writes").size() + log.packets("loads").size();
      long locks = log.count("writes", "FOR UPDATE");
      Trial.report("5000 refusals, %d packets, %d of them locking", packets, locks);
      // A starved pod loses its lease and asks MySQL. Group commit alone would need 20 or more.
      Deadline.expect(() -> assertThat(locks).isLessThan(20));
      Deadline.expect(() -> assertThat(packets).isLessThan(500));
    }
  }

  @Test
  void oneKeySentManyTimesAtOnceTakesStockOnce() {
    String id = a.newStock(1000);

    List<Reply> replies = race(400, 100, i -> pod(i).reserve(id + i / 20, cart(line(id, 1))));

    assertThat(replies.stream().map(reply -> reply.expect(201).json().getString("id")).distinct())
        .hasSize(20);
    b.assertCounts(id, 1000, 20);
  }

  @Test
  void oneKeyWithTwoCartsAtOnceTakesOnlyOne() {
    List<String> ids = a.newStocks(2, 100);

    for (int round = 0; round < 20; round++) {
      String key = ids.get(0) + round;
      List<Reply> replies = race(2, 2, i -> pod(i).reserve(key, cart(line(ids.get(i), 1))));
      assertThat(outcomes(replies)).isEqualTo(Map.of("201", 1L, "422 idempotency-key-reused", 1L));
    }

    assertThat(b.available(ids.get(0)) + b.available(ids.get(1))).isEqualTo(180);
  }

  @Test
  void cartsThatNameProductsInOppositeOrdersAllSucceed() {
    List<String> ids = a.newStocks(2, 400);

    race(400, 64, i -> pod(i).reserve(cart(line(ids.get(i % 2), 1), line(ids.get(1 - i % 2), 1))))
        .forEach(reply -> reply.expect(201));

    ids.forEach(id -> b.assertCounts(id, 400, 400));
  }

  /** Each hold meets its cancels 25 ms later than the last, so that some meet the expiry too. */
  @Test
  void cancellingAHoldAsItExpiresReleasesItOnce() {
    List<String> ids = a.newStocks(24, 10);
    race(24, 24, i -> a.reserve(cart(line(ids.get(i), 4)))).forEach(reply -> reply.expect(201));
    List<Reply> holds =
        race(24, 24, i -> a.reserve(cart(line(ids.get(i), 3)).put("holdSeconds", 1)));
    Map<String, List<CompletableFuture<Reply>>> cancels = new HashMap<>();

    for (Reply hold : holds) {
      String held = hold.expect(201).json().getString("id");
      Instant due = hold.json().getInstant("expiresAt").plusMillis(25L * (cancels.size() - 6));
      Unchecked.sleep(Duration.between(Instant.now(), due));
      cancels.put(
          held,
          IntStream.range(0, 4).mapToObj(i -> pod(i).advance(held, "cancel").start()).toList());
    }

    cancels.forEach(
        (held, sent) -> {
          sent.forEach(cancel -> cancel.join().expect(200));
          assertThat(b.reservation(held).getString("status")).isEqualTo("cancelled");
        });
    ids.forEach(id -> b.assertCounts(id, 10, 4));
  }

  /** A 503 must not hide a sale that comes after it. */
  private static void assertRefused(List<Reply> replies) {
    replies.forEach(reply -> reply.expect(409, 503));
    replies.forEach(reply -> reply.expect(409));
  }
}
