package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.objects;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.levee.stack.Load;
import dev.levee.stack.Reply;
import dev.levee.stack.Stack;
import dev.levee.stack.Unchecked;
import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** A real shop's catalog.ndjson and orders.ndjson, from the folder that LEVEE_SHOP_DATA names. */
@EnabledIf("hasData")
class RealShopIT extends Acceptance {
  private static final String FOLDER = System.getenv("LEVEE_SHOP_DATA");

  private List<JsonObject> catalog;

  static boolean hasData() {
    return FOLDER != null && Files.exists(Path.of(FOLDER, "catalog.ndjson"));
  }

  @Override
  Optional<Stack> ownStack() {
    return Optional.of(new Stack().startPods(2));
  }

  @BeforeAll
  void importTheCatalog() {
    String text = read("catalog.ndjson");
    catalog = text.lines().map(JsonObject::new).toList();
    assertThat(a.importText("products", text).send().expect(200).json().getInteger("imported"))
        .isEqualTo(catalog.size());
  }

  @Test
  void theCatalogReadsBackExactlyAndExportsUnchanged() {
    Load.run(
        catalog.size(),
        16,
        i -> b.getProduct(catalog.get(i).getString("id")),
        (reply, i) -> assertThat(reply.expect(200).json()).isEqualTo(catalog.get(i)));

    assertThat(b.admin("GET", "/v1/export/products").send().text().lines().sorted())
        .isEqualTo(read("catalog.ndjson").lines().sorted().toList());
  }

  @Test
  void everyOrderSentToBothPodsIsTakenAtMostOnce() {
    List<JsonObject> orders = read("orders.ndjson").lines().map(JsonObject::new).toList();
    Map<String, Integer> demand = unitsByProduct(orders);
    a.importAll(
        "inventory",
        demand.keySet().stream().map(id -> Bodies.onHand(id, demand.get(id) / 2)).toList());

    List<Reply> replies =
        race(
            2 * orders.size(),
            16,
            i -> pod(i).reserve(orders.get(i / 2).getString("invoice"), cart(orders.get(i / 2))));

    Trial.report("%d orders, each to both pods: %s", orders.size(), outcomes(replies));
    assertThat(outcomes(replies)).containsOnlyKeys("201", "409 out-of-stock");
    List<JsonObject> taken = new ArrayList<>();
    for (int i = 0; i < orders.size(); i++) {
      Reply first = replies.get(2 * i);
      assertThat(replies.get(2 * i + 1).status()).isEqualTo(first.status());
      if (first.succeeded()) {
        assertThat(replies.get(2 * i + 1).json()).isEqualTo(first.json());
        assertThat(unitsByProduct(List.of(first.json())))
            .isEqualTo(unitsByProduct(List.of(orders.get(i))));
        taken.add(first.json());
      }
    }
    assertThat(database.number("SELECT COUNT(*) FROM reservations")).isEqualTo(taken.size());
    assertThat(
            database.number(
                "SELECT COUNT(*) FROM inventory JOIN reserved_units USING (product_id) WHERE units > on_hand"))
        .isZero();
    Map<String, Integer> reserved =
        database.rows("SELECT product_id, units FROM reserved_units WHERE units <> 0").stream()
            .collect(toMap(row -> row.get(0), row -> Integer.valueOf(row.get(1))));
    assertThat(reserved).isEqualTo(unitsByProduct(taken));
  }

  private static JsonObject cart(JsonObject order) {
    JsonObject cart = order.copy();
    cart.fieldNames().retainAll(List.of("userId", "lines"));
    return cart;
  }

  private static Map<String, Integer> unitsByProduct(List<JsonObject> carts) {
    return carts.stream()
        .flatMap(cart -> objects(cart, "lines").stream())
        .collect(
            toMap(
                line -> line.getString("productId"),
                line -> line.getInteger("quantity"),
                Integer::sum));
  }

  private static String read(String file) {
    return Unchecked.get(() -> Files.readString(Path.of(FOLDER, file)));
  }
}
