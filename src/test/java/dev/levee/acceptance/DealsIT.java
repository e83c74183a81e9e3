package dev.levee.acceptance;

import static dev.levee.acceptance.Acceptance.refused;
import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.dealIds;
import static dev.levee.acceptance.Bodies.dealLine;
import static dev.levee.acceptance.Bodies.json;
import static dev.levee.acceptance.Bodies.line;
import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.objects;
import static dev.levee.acceptance.Bodies.offer;
import static dev.levee.acceptance.Bodies.product;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.QueryLog;
import dev.levee.stack.Reply;
import dev.levee.timing.Deadline;
import dev.levee.timing.Timing;
import io.vertx.core.json.JsonObject;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The running two-hour slot: its page, its prices, its quotas and its limits. */
class DealsIT extends Acceptance {
  private Instant running;

  @BeforeEach
  void keepClearOfTheBoundary() {
    running = runningSlot();
  }

  @AfterEach
  void clearTheSlot() {
    a.admin("DELETE", "/v1/deals/slots/" + running).send().expect(204, 404);
  }

  @Test
  @Timing
  void aSlotIsTwoHoursFromTheEpochAndIsPagedFromOne() {
    List<String> ids = a.newStocks(25, 1);
    run(ids.stream().map(id -> offer(id, 60)).toArray(JsonObject[]::new));

    JsonObject first = b.get("/v1/deals").send().expect(200).json();

    assertThat(running.getEpochSecond() % 7200).isZero();
    assertThat(first.getInstant("endsAt")).isEqualTo(running.plusSeconds(7200));
    assertThat(first.getInteger("total")).isEqualTo(25);
    assertThat(dealIds(first)).isEqualTo(ids.subList(0, 20));
    assertThat(dealIds(b.read("/v1/deals?page=3&size=10"))).isEqualTo(ids.subList(20, 25));
    try (QueryLog log = database.queryLog()) {
      for (int page : List.of(4, 5, 1000, Integer.MAX_VALUE)) {
        assertThat(dealIds(b.read("/v1/deals?size=10&page=" + page))).isEmpty();
      }
      Deadline.expect(() -> assertThat(log.count("loads", "deal_items")).isZero());
    }
  }

  @Test
  @Timing
  void listBStandsInForListAAndMySqlForBothUntilTheyComeBack() {
    List<String> ids = a.newStocks(12, 1);
    run(ids.stream().map(id -> offer(id, 60)).toArray(JsonObject[]::new));
    String listA = "levee:1:%s:{deals-a:%d}".formatted(database.name(), running.getEpochSecond());
    String listB = listA.replace("deals-a", "deals-b");
    // While someone else has the lock, no pod mends the lists.
    await().until(() -> holds(listA, ids) && holds(listB, ids));
    await()
        .until(() -> shop.redis().call("SET", listA + ":lock", "1", "NX", "EX", "60").equals("OK"));

    shop.redis().call("DEL", listA);
    long withListB = lineUpQueriesToPage(ids, 3);

    shop.redis().call("DEL", listB);
    long withNeither = lineUpQueriesToPage(ids, 2);

    shop.redis().call("DEL", listA + ":lock");
    await().until(() -> holds(listA, ids) && holds(listB, ids));
    Deadline.expect(() -> assertThat(List.of(withListB, withNeither)).containsExactly(0L, 2L));
  }

  @Test
  void thePageFollowsNamesPricesStockAndDeletions() {
    String id = a.newStock(10);
    String other = a.newStock(1);
    run(offer(id, 60).put("quantity", 5).put("perUserLimit", 2), offer(other, 1));
    JsonObject shown = json("{'price':60,'remaining':5,'perUserLimit':2}");
    assertThat(firstItem()).isEqualTo(shown.put("product", product(100).put("id", id)));
    awaitInMemory(() -> b.get("/v1/deals"));

    JsonObject renamed = product(120).put("id", id).put("name", "Renamed");
    a.putProduct(id, renamed).send().expect(200);
    assertThat(firstItem()).isEqualTo(shown.put("product", renamed));

    a.setOnHand(id, 3);
    assertThat(firstItem()).isEqualTo(shown.put("remaining", 3));

    a.deleteProduct(id).send().expect(204);
    assertThat(dealIds(b.read("/v1/deals"))).containsExactly(other);
    assertThat(b.read("/v1/deals").getInteger("total")).isOne();
  }

  @Test
  void aLineUpOutlastsAReloadOfTheCatalog() {
    String id = a.newStock(10);
    String other = a.newStock(1);
    run(offer(id, 60), offer(other, 1));

    database.execute("DELETE FROM products WHERE id = ?", id);
    await().until(() -> objects(b.read("/v1/deals/slots/" + running), "items").size() == 1);
    await().until(() -> dealIds(b.read("/v1/deals?size=1")).equals(List.of(other)));
    database.execute(
        "INSERT INTO products (id, name, price, currency) VALUES (?, 'Back', 100, 'GBP')", id);

    await().until(() -> dealIds(b.read("/v1/deals")).equals(List.of(id, other)));
    assertThat(firstItem().getInteger("price")).isEqualTo(60);
  }

  @Test
  void erasingABuyerDoesNotLetALateConfirmPassTheLimit() {
    String id = a.newStock(10);
    run(offer(id, 60).put("perUserLimit", 1));
    String lapsed = a.hold(cart(dealLine(id, 1)).put("userId", id).put("holdSeconds", 1));
    a.awaitExpiry(lapsed);
    a.hold(cart(dealLine(id, 1)).put("userId", id));
    a.admin("DELETE", "/v1/users/" + id).send().expect(404);

    refused(b.advance(lapsed, "confirm"), 409, "deal-limit");
  }

  @Test
  void aFutureSlotIsKeptAndShownToNobodyButTheOperator() {
    String id = a.newStock(1);
    Instant next = running.plusSeconds(7200);
    String path = "/v1/deals/slots/" + next;
    List<JsonObject> offers = List.of(offer(id, 60).put("quantity", 5));

    a.putSlot(next, offers).send().expect(201, 200);

    assertThat(objects(b.read(path), "items"))
        .containsExactly(offers.get(0).copy().put("currency", "GBP"));
    assertThat(b.get("/v1/deals").send().expect(200).text()).doesNotContain(id);
    refused(b.get("/v1/deals?startsAt=" + next), 422, "invalid");
    assertThat(b.getProduct(id).send().json()).isEqualTo(product(100).put("id", id));
    refused(b.reserve(cart(dealLine(id, 1))), 409, "deal-over");
    refused(a.putSlot(next.plusSeconds(3600), offers), 422, "invalid");
    refused(a.putSlot(next, List.of(offer(id, 1), offer(id, 2))), 422, "invalid");
    refused(a.putSlot(next, List.of(offer(newId(), 1))), 422, "unknown-product");
    a.admin("DELETE", path).send().expect(204);
    refused(b.admin("GET", path), 404, "not-found");
  }

  @Test
  void onlyALineThatAsksGetsTheDealsPriceAndUsesItsQuota() {
    String id = a.newStock(10);
    run(offer(id, 60).put("quantity", 2));

    JsonObject held = b.reservation(b.hold(cart(dealLine(id, 1), line(id, 3))));

    assertThat(objects(held, "lines"))
        .extracting(line -> line.getBoolean("deal"), line -> line.getInteger("unitPrice"))
        .containsExactlyInAnyOrder(tuple(true, 60), tuple(false, 100));
    refused(b.reserve(cart(dealLine(id, 1).put("expectedPrice", 100))), 409, "price-changed");
    refused(b.reserve(cart(dealLine(id, 1), line(id, 6))), 409, "out-of-stock");
    refused(b.reserve(cart(dealLine(id, 2), line(id, 1))), 409, "deal-sold-out");
    assertThat(remaining()).isOne();
    a.assertCounts(id, 10, 4);
  }

  @Test
  void aQuotaHoldsUnderARace() {
    String id = a.newStock(1000);
    run(offer(id, 60).put("quantity", 25));

    List<Reply> replies = race(500, 100, i -> pod(i).reserve(cart(dealLine(id, 1))));

    assertThat(outcomes(replies)).isEqualTo(Map.of("201", 25L, "409 deal-sold-out", 475L));
    assertThat(remaining()).isZero();
    b.assertCounts(id, 1000, 25);
  }

  @Test
  void aLimitPerUserHoldsUnderARace() {
    String id = a.newStock(1000);
    run(offer(id, 60).put("perUserLimit", 2));
    a.reserve(cart(dealLine(id, 1))).send().expect(422);

    List<Reply> replies = race(200, 100, i -> pod(i).reserve(dealCart(id, 1, i / 20)));

    for (int user = 0; user < 10; user++) {
      assertThat(outcomes(replies.subList(20 * user, 20 * user + 20)))
          .isEqualTo(Map.of("201", 2L, "409 deal-limit", 18L));
    }
  }

  @Test
  void cancellingAndShrinkingGiveUnitsBackAndFulfilmentDoesNot() {
    String id = a.newStock(100);
    run(offer(id, 60).put("quantity", 5).put("perUserLimit", 3));
    String cancelled = a.hold(dealCart(id, 3, 1));
    refused(b.reserve(dealCart(id, 1, 1)), 409, "deal-limit");
    refused(b.reserve(dealCart(id, 3, 2)), 409, "deal-sold-out");

    onBoth(pod -> pod.advance(cancelled, "cancel")).forEach(reply -> reply.expect(200));
    assertThat(remaining()).isEqualTo(5);

    String held = b.hold(dealCart(id, 3, 1));
    refused(a.change(held, cart(dealLine(id, 4))), 409, "deal-limit");
    a.change(held, cart(dealLine(id, 2))).send().expect(200);
    a.advance(held, "confirm").send().expect(200);
    a.advance(held, "fulfill").send().expect(200);
    assertThat(remaining()).isEqualTo(3);
    refused(b.reserve(dealCart(id, 2, 1)), 409, "deal-limit");
  }

  @Test
  void expiryGivesUnitsBackAndALatePaymentMustWinThemAgain() {
    String id = a.newStock(100);
    run(offer(id, 60).put("quantity", 3).put("perUserLimit", 2));
    String late = a.hold(dealCart(id, 2, 1).put("holdSeconds", 1));
    a.awaitExpiry(late);

    String rival = b.hold(dealCart(id, 2, 2));
    refused(a.advance(late, "confirm"), 409, "deal-sold-out");
    b.advance(rival, "cancel").send().expect(200);
    String own = b.hold(dealCart(id, 1, 1));
    refused(a.advance(late, "confirm"), 409, "deal-limit");
    b.advance(own, "cancel").send().expect(200);

    onBoth(pod -> pod.advance(late, "confirm")).forEach(reply -> reply.expect(200));
    assertThat(remaining()).isOne();
    b.assertCounts(id, 100, 2);
  }

  @Test
  void editingTheRunningSlotKeepsItsSales() {
    String id = a.newStock(100);
    run(offer(id, 60).put("quantity", 5));
    String held = a.hold(dealCart(id, 3, 1));

    run(offer(id, 50).put("quantity", 2));
    assertThat(remaining()).isZero();
    refused(b.reserve(dealCart(id, 1, 2)), 409, "deal-sold-out");

    run();
    refused(b.reserve(dealCart(id, 1, 2)), 409, "deal-over");

    run(offer(id, 40).put("quantity", 10).put("perUserLimit", 3));
    assertThat(remaining()).isEqualTo(7);
    refused(b.reserve(dealCart(id, 1, 1)), 409, "deal-limit");
    b.hold(cart(dealLine(id, 1).put("expectedPrice", 40)).put("userId", "another"));
    assertThat(objects(b.reservation(held), "lines").get(0).getInteger("unitPrice")).isEqualTo(60);
  }

  private boolean holds(String list, List<String> ids) {
    return ids.stream().allMatch(shop.redis().call("LRANGE", list, "0", "-1")::contains);
  }

  /** Reads every page of a size on both pods. */
  private long lineUpQueriesToPage(List<String> ids, int size) {
    try (QueryLog log = database.queryLog()) {
      for (int from = 0; from < ids.size(); from += size) {
        String path = "/v1/deals?size=%d&page=%d".formatted(size, 1 + from / size);
        for (Reply reply : onBoth(pod -> pod.get(path))) {
          assertThat(dealIds(reply.expect(200).json())).isEqualTo(ids.subList(from, from + size));
        }
      }
      return log.count("loads", "deal_items");
    }
  }

  private void run(JsonObject... offers) {
    a.putSlot(running, List.of(offers)).send().expect(200, 201);
  }

  private static JsonObject dealCart(String id, int quantity, int user) {
    return cart(dealLine(id, quantity)).put("userId", "buyer-" + user);
  }

  private JsonObject firstItem() {
    return objects(b.read("/v1/deals"), "items").get(0);
  }

  private int remaining() {
    return firstItem().getInteger("remaining");
  }
}
