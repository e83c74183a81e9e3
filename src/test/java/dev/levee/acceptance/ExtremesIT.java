package dev.levee.acceptance;

import static dev.levee.acceptance.Acceptance.refused;
import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.dealLine;
import static dev.levee.acceptance.Bodies.json;
import static dev.levee.acceptance.Bodies.line;
import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.objects;
import static dev.levee.acceptance.Bodies.offer;
import static dev.levee.acceptance.Bodies.product;
import static dev.levee.acceptance.Bodies.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Stack;
import dev.levee.stack.Unchecked;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Input that is legal but enormous or odd, and a schema that a restore has left in a bad way. */
class ExtremesIT extends Acceptance {
  @Override
  Optional<Stack> ownStack() {
    return Optional.of(new Stack().with("LEVEE_DEALS_SLOT", "30d").startPods(2));
  }

  @Test
  void largeProductsEndAPageEarlyAndAreAllListedAndExported() {
    String category = newId();
    List<JsonObject> products =
        IntStream.range(100, 140)
            .mapToObj(
                n ->
                    product(1)
                        .put("id", category + n)
                        .put("category", category)
                        .put("description", "x".repeat(65_000)))
            .toList();
    a.importAll("products", products);

    String list = "/v1/products?limit=500&category=" + category;
    assertThat(objects(b.read(list), "items")).hasSizeBetween(1, 20);
    assertThat(b.readAll(list)).isEqualTo(products);
    assertThat(b.export("products")).containsSequence(products);
  }

  @Test
  void largeCartsEndAPageEarlyAndAreAllListed() {
    String userId = newId();
    JsonObject[] lines =
        a.newStocks(2000, 10).stream().map(id -> line(id, 1)).toArray(JsonObject[]::new);
    List<String> held =
        IntStream.range(0, 8).mapToObj(n -> a.hold(cart(lines).put("userId", userId))).toList();

    String list = "/v1/reservations?userId=" + userId;
    assertThat(objects(b.read(list), "items")).hasSizeBetween(1, 7);
    assertThat(b.readAll(list).stream().map(reservation -> reservation.getString("id")))
        .isEqualTo(held);
    refused(b.admin("GET", "/v1/reservations?user=" + userId), 422, "invalid");
  }

  @Test
  void aPatchThatIsAllBracketsIsRefusedBeforeItQueues() {
    String path = "/v1/users/" + newId();
    for (int objects : List.of(80_000, 300_000)) {
      String patch =
          "{\"attributes\":{\"a\":[" + String.join(",", Collections.nCopies(objects, "{}")) + "]}}";
      // Not 404: the user is never looked for.
      a.admin("PATCH", path).body("application/json", patch).send().expect(400, 422);
    }
  }

  @Test
  void aPartShipmentIsNotTakenForTheWhole() {
    String id = a.newStock(5);
    String reservation = a.hold(cart(line(id, 2)));
    a.advance(reservation, "confirm").send().expect(200);

    refused(
        a.admin("POST", "/v1/reservations/" + reservation + "/fulfill", cart(line(id, 1))),
        422,
        "invalid");

    b.assertCounts(id, 5, 2);
  }

  @Test
  void deletingAnAccountDoesNotRenewItsShareOfADeal() {
    String id = a.newStock(5);
    String userId = newId();
    Instant running = Instant.parse(a.read("/v1/deals").getString("startsAt"));
    a.putSlot(running, List.of(offer(id, 1).put("perUserLimit", 1))).send().expect(200, 201);
    a.admin("PUT", "/v1/users/" + userId, user()).send().expect(201);
    a.hold(cart(dealLine(id, 1)).put("userId", userId));

    a.admin("DELETE", "/v1/users/" + userId).send().expect(204);

    refused(b.reserve(cart(dealLine(id, 1)).put("userId", userId)), 409, "deal-limit");
    assertThat(database.rows("SELECT * FROM deal_purchases").toString()).doesNotContain(userId);
  }

  @Test
  void anEmailThatReadsLikeAnErrorIsJustTaken() {
    JsonObject user = json("{'name':'Odd','email':'a@b.PRIMARY'}");
    a.admin("PUT", "/v1/users/" + newId(), user).send().expect(201);

    refused(b.admin("PUT", "/v1/users/" + newId(), user), 409, "email-taken");
  }

  @Test
  void aLogRowAboveTheHeadIsLeftBehindByANewEpoch() {
    String id = a.newProduct(1);
    long epoch = database.number("SELECT epoch FROM head");

    database.execute(
        "INSERT INTO changes (seq, changed) SELECT seq + 2, ? FROM head",
        "[[\"product\",\"" + id + "\"]]");

    await().until(() -> database.number("SELECT epoch FROM head") > epoch);
    awaitSettled();
    for (int price = 2; price < 6; price++) {
      a.setPrice(id, price);
      assertThat(b.price(id)).isEqualTo(price);
    }
    awaitInMemory(() -> b.getProduct(id));
  }

  @Test
  void plainSqlThatNoTriggerRecordsIsStillSeenAfterASecond() {
    awaitSettled();
    // More than the auditor could repair.
    List<String> ids = a.newProducts(100);
    ids.forEach(id -> awaitInMemory(() -> b.getProduct(id)));

    database.execute("DROP TRIGGER levee_product_updated_v2");
    database.execute("UPDATE products SET price = 777");
    Unchecked.sleep(Duration.ofSeconds(1));

    assertThat(ids).extracting(b::price).containsOnly(777L);
    awaitSettled();
  }

  @Test
  void aProcedureThatOnlyWritesNeedIsPutBack() {
    String id = a.newProduct(1);

    database.execute("DROP PROCEDURE levee_capture_v2");

    await().until(() -> a.putProduct(id, product(2)).send().status() == 200);
    assertThat(b.price(id)).isEqualTo(2);
  }
}
