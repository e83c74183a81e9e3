package dev.levee.acceptance;

import static dev.levee.acceptance.Acceptance.refused;
import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.dealIds;
import static dev.levee.acceptance.Bodies.dealLine;
import static dev.levee.acceptance.Bodies.json;
import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.objects;
import static dev.levee.acceptance.Bodies.offer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Http.Call;
import io.vertx.core.json.JsonObject;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A deal is sold only in its currency, never above the list price, and within its buyer's count.
 */
class DealTermsIT extends Acceptance {
  private Instant running;
  private String id;

  @BeforeEach
  void stockAProduct() {
    running = runningSlot();
    id = a.newStock(10);
  }

  @AfterEach
  void clearTheSlot() {
    a.admin("DELETE", "/v1/deals/slots/" + running).send().expect(204, 404);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{'currency':'HUF'}", "{'price':79}"})
  void aDealIsNeitherShownNorSoldWhileItsProductHas(String change) {
    String other = a.newStock(1);
    run(offer(id, 80), offer(other, 1));
    awaitInMemory(() -> b.get("/v1/deals"));

    a.admin("PATCH", "/v1/products/" + id, json(change)).send().expect(200);

    refused(b.reserve(cart(dealLine(id, 1))), 409, "deal-over");
    assertThat(dealIds(b.read("/v1/deals"))).containsExactly(other);
    assertThat(dealIds(b.read("/v1/deals?size=1"))).containsExactly(other);
    assertThat(b.read("/v1/deals?size=1").getInteger("total")).isOne();

    a.setPrice(id, 80);

    assertThat(dealIds(b.read("/v1/deals"))).containsExactly(id, other);
    b.hold(cart(dealLine(id, 1).put("expectedPrice", 80)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "products SET currency = 'HUF' WHERE id",
        "products SET price = 79 WHERE id",
        "deal_items SET price = 101 WHERE product_id"
      })
  void norAfterAnUpdateOf(String change) {
    run(offer(id, 80));
    awaitInMemory(() -> b.get("/v1/deals"));

    commitAndWaitASecond("UPDATE " + change + " = ?", id);

    pods().forEach(pod -> assertThat(dealIds(pod.read("/v1/deals"))).isEmpty());
    refused(b.reserve(cart(dealLine(id, 1))), 409, "deal-over");
  }

  @Test
  void itemsWithoutTheirSlotAreNeitherShownNorSold() {
    run(offer(id, 80));

    commitAndWaitASecond("DELETE FROM deal_slots WHERE starts_at = ?", running.getEpochSecond());

    assertThat(dealIds(b.read("/v1/deals"))).isEmpty();
    refused(b.reserve(cart(dealLine(id, 1))), 409, "deal-over");
  }

  @Test
  void termsThatWouldNotApplyAreRefused() {
    String candidate = "/v1/deals/candidates/" + id;
    Map<String, Call> calls =
        Map.of(
            "items[0].price", a.putSlot(running, List.of(offer(id, 101))),
            "items[0].currency", a.putSlot(running, List.of(offer(id, 80).put("currency", "HUF"))),
            "price", a.admin("PUT", candidate, offer(id, 101)),
            "currency", a.admin("PUT", candidate, offer(id, 80).put("currency", "HUF")));

    calls.forEach(
        (field, call) ->
            assertThat(refused(call, 422, "invalid").getString("field")).isEqualTo(field));

    JsonObject set = a.putSlot(running, List.of(offer(id, 100))).send().expect(200, 201).json();
    assertThat(objects(set, "items")).containsExactly(offer(id, 100).put("currency", "GBP"));
    assertThat(b.read("/v1/deals/slots/" + running)).isEqualTo(set);
  }

  @Test
  void aCandidateThatWouldNotApplyIsNotDrawn() {
    String other = a.newStock(1);
    run();
    for (String product : List.of(id, other)) {
      a.admin("PUT", "/v1/deals/candidates/" + product, offer(product, 80)).send().expect(201);
    }
    a.admin("PATCH", "/v1/products/" + id, json("{'currency':'HUF'}")).send().expect(200);

    a.admin("DELETE", "/v1/deals/slots/" + running).send().expect(204);

    try {
      assertThat(
              await()
                  .until(() -> dealIds(b.read("/v1/deals?size=200")), ids -> ids.contains(other)))
          .doesNotContain(id);
    } finally {
      List.of(id, other).forEach(product -> a.deleteProduct(product).send().expect(204));
    }
  }

  @Test
  void plainSqlOnALineUpOrItsSalesShowsWithinASecond() {
    String added = a.newStock(1);
    run(offer(id, 50).put("quantity", 5));
    a.hold(cart(dealLine(id, 2)));
    pods().forEach(pod -> awaitInMemory(() -> pod.get("/v1/deals")));

    commitAndWaitASecond("UPDATE deal_items SET price = 99 WHERE product_id = ?", id);
    pods().forEach(pod -> assertThat(firstItem(pod).getInteger("price")).isEqualTo(99));
    b.hold(cart(dealLine(id, 1).put("expectedPrice", 99)));

    commitAndWaitASecond(
        "INSERT INTO deal_items (starts_at, product_id, place, price) VALUES (?, ?, 1, 7)",
        running.getEpochSecond(),
        added);
    pods().forEach(pod -> assertThat(dealIds(pod.read("/v1/deals"))).containsExactly(id, added));

    commitAndWaitASecond(
        "DELETE FROM deal_sales WHERE product_id = ?; DELETE FROM deal_items WHERE product_id = ?",
        id,
        added);
    for (Client pod : pods()) {
      assertThat(dealIds(pod.read("/v1/deals"))).containsExactly(id);
      assertThat(firstItem(pod).getInteger("remaining")).isEqualTo(5);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cancel", "confirm cancel", "expire"})
  void anErasedBuyersCountIsGivenBackBy(String steps) {
    run(offer(id, 60).put("perUserLimit", 1));
    JsonObject cart = cart(dealLine(id, 1)).put("userId", id);
    String held = a.hold(cart);
    a.admin("DELETE", "/v1/users/" + id).send().expect(404);
    refused(b.reserve(cart), 409, "deal-limit");

    for (String step : steps.split(" ")) {
      if (step.equals("expire")) {
        b.change(held, json("{'holdSeconds':1}")).send().expect(200);
        b.awaitExpiry(held);
      } else {
        b.advance(held, step).send().expect(200);
      }
    }

    a.hold(cart);
    refused(b.reserve(cart), 409, "deal-limit");
  }

  /** Nine days pass for the counts. */
  @Test
  void aBuyersCountOutlastsAHoldThatCanStillBePaid() {
    run(offer(id, 60).put("perUserLimit", 1));
    JsonObject cart = cart(dealLine(id, 1)).put("userId", id);
    String lapsed = a.hold(cart);
    a.change(lapsed, json("{'holdSeconds':604800}")).send().expect(200);
    database.execute(
        "UPDATE reservations SET expires_at = UNIX_TIMESTAMP() * 1000 WHERE id = ?", lapsed);
    a.awaitExpiry(lapsed);
    a.advance(a.hold(cart), "confirm").send().expect(200);
    a.hold(cart(dealLine(id, 1)).put("userId", newId()));
    long counts = database.number("SELECT COUNT(*) FROM deal_purchases");

    database.execute(
        "UPDATE deal_purchases SET starts_at = starts_at - 9 * 86400, kept_until = kept_until - 9 * 86400000");
    await().until(() -> database.number("SELECT COUNT(*) FROM deal_purchases") < counts);

    refused(b.advance(lapsed, "confirm"), 409, "deal-limit");
  }

  private void run(JsonObject... offers) {
    a.putSlot(running, List.of(offers)).send().expect(200, 201);
  }

  private static JsonObject firstItem(Client pod) {
    return objects(pod.read("/v1/deals"), "items").get(0);
  }
}
