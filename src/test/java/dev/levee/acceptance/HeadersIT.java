package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.json;
import static dev.levee.acceptance.Bodies.line;
import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.product;
import static dev.levee.acceptance.Bodies.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.hamcrest.Matchers.nullValue;

import dev.levee.stack.Http.Call;
import dev.levee.stack.Load;
import dev.levee.stack.Reply;
import dev.levee.timing.Timing;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** ETags, conditional requests, Cache-Control and Cache-Status. */
class HeadersIT extends Acceptance {
  private String id;
  private String reservation;

  @BeforeAll
  void fillTheShop() {
    id = a.newStock(5);
    a.admin("PUT", "/v1/users/" + id, user()).send().expect(201);
    reservation = a.hold(cart(line(id, 1)).put("userId", id));
  }

  @ParameterizedTest
  @CsvSource({
    "/v1/products/ID, no-cache",
    "/v1/products?id=ID, no-cache",
    "/v1/products?limit=3, no-cache",
    "/v1/inventory/ID, no-cache",
    "/v1/inventory?id=ID, no-cache",
    "/v1/deals, no-cache",
    "/v1/users/ID, no-store",
    "/v1/users?limit=3, no-store",
    "/v1/inventory/ID/counts, no-store",
    "/v1/reservations/HELD, no-store",
    "/v1/reservations?userId=ID, no-store",
    "/v1/deals/candidates, no-store"
  })
  void aReadCarriesAnETagThatTheOtherPodHonours(String template, String cacheControl) {
    String path = template.replace("ID", id).replace("HELD", reservation);
    boolean open = cacheControl.equals("no-cache");
    IntFunction<Call> read = turn -> open ? pod(turn).get(path) : pod(turn).admin("GET", path);

    Reply first = read.apply(0).send().expect(200);
    String tag = first.header("ETag");
    assertThat(tag).matches("\"[^\"]+\"");
    assertThat(first.header("Cache-Control")).isEqualTo(cacheControl);
    assertThat(first.header("Content-Type")).startsWith("application/json");

    for (String known : List.of(tag, "W/" + tag, "\"other\", " + tag, "*")) {
      Reply again = read.apply(1).header("If-None-Match", known).send().expect(304);
      assertThat(again.header("ETag")).isEqualTo(tag);
    }
    read.apply(1).header("If-None-Match", "\"other\"").send().expect(200);
  }

  @Test
  void productWritesHonourPreconditions() {
    assertPreconditions("/v1/products/" + newId(), product(1), json("{'price':2}"));
  }

  @Test
  void userWritesHonourPreconditions() {
    assertPreconditions("/v1/users/" + newId(), user(), json("{'name':'Renamed'}"));
  }

  @Test
  void aCountIsRefusedIfTheStockMovedSinceItWasRead() {
    String stock = a.newStock(5);
    String path = "/v1/inventory/" + stock + "/counts";
    JsonObject count = json("{'onHand':4}");
    String before = tagOf(path);
    a.adjust(stock, newId(), 1).send().expect(200);

    assertPreconditionFails(a.putCounts(stock, count).header("If-Match", before));
    a.putCounts(stock, count).header("If-Match", tagOf(path)).send().expect(200);
  }

  @Test
  void aCartChangeIsRefusedIfTheCartMovedSinceItWasRead() {
    String stock = a.newStock(5);
    String held = a.hold(cart(line(stock, 1)));
    String before = tagOf("/v1/reservations/" + held);
    a.change(held, cart(line(stock, 2))).header("If-Match", before).send().expect(200);

    assertPreconditionFails(b.change(held, cart(line(stock, 3))).header("If-Match", before));
    assertPreconditionFails(b.advance(held, "confirm").header("If-Match", before));
    b.assertCounts(stock, 5, 2);
  }

  @Test
  void ofSimultaneousConditionalWritesOneWins() {
    String contested = newId();
    List<Reply> creates =
        Load.replies(
            16, 16, i -> pod(i).putProduct(contested, product(i)).header("If-None-Match", "*"));
    assertThat(outcomes(creates)).isEqualTo(Map.of("201", 1L, "412 precondition-failed", 15L));

    String tag = tagOf("/v1/products/" + contested);
    List<Reply> updates =
        Load.replies(
            16, 16, i -> pod(i).putProduct(contested, product(100 + i)).header("If-Match", tag));
    assertThat(outcomes(updates)).isEqualTo(Map.of("200", 1L, "412 precondition-failed", 15L));
  }

  @Test
  @Timing
  void cacheStatusNamesTheTierThatAnswered() {
    String cold = a.newProduct(1);

    assertAnsweredBy(MISS, a.getProduct(cold).send().expect(200));
    assertAnsweredBy(LOCAL, a.getProduct(cold).send().expect(200));
    await().until(() -> !shop.redis().keys("*{product:" + cold + "}").isEmpty());
    assertAnsweredBy(REDIS, b.getProduct(cold).send().expect(200));
    assertAnsweredBy(LOCAL, b.getProduct(cold).send().expect(200));
    assertAnsweredBy(FILTER, b.getProduct(newId()).send().expect(404));
  }

  @Test
  @Timing
  void noHeaderBypassesTheCache() {
    awaitInMemory(() -> a.getProduct(id));

    assertAnsweredBy(
        LOCAL,
        a.getProduct(id)
            .header("Cache-Control", "no-cache, no-store, max-age=0, stale-if-error=0")
            .header("Pragma", "no-cache")
            .send()
            .expect(200));
  }

  @Test
  void noOriginIsAllowedByDefault() {
    a.pod()
        .given()
        .header("Origin", "https://shop.example")
        .get("/v1/products/{id}", id)
        .then()
        .header("Access-Control-Allow-Origin", nullValue());
  }

  private void assertPreconditions(String path, JsonObject body, JsonObject patch) {
    assertPreconditionFails(a.admin("PUT", path, body).header("If-Match", "*"));
    Reply created = a.admin("PUT", path, body).header("If-None-Match", "*").send().expect(201);
    assertPreconditionFails(b.admin("PUT", path, body).header("If-None-Match", "*"));
    String first = created.header("ETag");
    assertThat(tagOf(path)).isEqualTo(first);
    b.admin("PUT", path, body).header("If-Match", "W/" + first).send().expect(200);

    Reply patched = a.admin("PATCH", path, patch).header("If-Match", first).send().expect(200);
    b.admin("GET", path).header("If-None-Match", first).send().expect(200);
    assertPreconditionFails(b.admin("PUT", path, body).header("If-Match", first));
    assertPreconditionFails(b.admin("PUT", path, body).header("If-Match", "W/" + first));
    assertPreconditionFails(b.admin("PATCH", path, patch).header("If-Match", first));
    assertPreconditionFails(b.admin("DELETE", path).header("If-Match", first));
    b.admin("DELETE", path).header("If-Match", patched.header("ETag")).send().expect(204);
  }

  private static void assertPreconditionFails(Call write) {
    refused(write, 412, "precondition-failed");
  }

  private String tagOf(String path) {
    return b.admin("GET", path).send().expect(200).header("ETag");
  }
}
