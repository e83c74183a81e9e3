package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.itemIds;
import static dev.levee.acceptance.Bodies.json;
import static dev.levee.acceptance.Bodies.line;
import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.objects;
import static dev.levee.acceptance.Bodies.product;
import static dev.levee.acceptance.Bodies.user;
import static dev.levee.acceptance.Client.escape;
import static dev.levee.acceptance.Client.idQuery;
import static org.assertj.core.api.Assertions.assertThat;

import dev.levee.stack.Load;
import dev.levee.stack.Reply;
import dev.levee.stack.Tokens;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Products, written through one pod and read through the other. */
class CatalogIT extends Acceptance {
  @Test
  void aProductIsCreatedReplacedAndDeleted() {
    String id = newId();
    JsonObject full =
        product(9_007_199_254_740_991L)
            .put("description", "Line one\nLine 'two' \\ \"three\" \0 ? 灯 🕯")
            .put("category", "lights")
            .put("attributes", json("{'sizes':[1,2.5],'box':{'gift':true,'note':'a\\\\b'}}"));

    Reply created = a.putProduct(id, full).send().expect(201);
    assertThat(created.json()).isEqualTo(full.put("id", id));
    assertThat(b.getProduct(id).send().expect(200).json()).isEqualTo(full);

    a.putProduct(id, product(0)).send().expect(200);
    assertThat(b.getProduct(id).send().json()).isEqualTo(product(0).put("id", id));

    a.deleteProduct(id).send().expect(204);
    refused(b.getProduct(id), 404, "not-found");
    refused(b.deleteProduct(id), 404, "not-found");
  }

  @Test
  void aPatchMergesAndNullRemoves() {
    String id = newId();
    String path = "/v1/products/" + id;
    refused(a.admin("PATCH", path, json("{'price':1}")), 404, "not-found");
    JsonObject more = json("{'description':'Old','attributes':{'a':1,'b':{'c':2,'d':3}}}");
    a.putProduct(id, product(100).mergeIn(more)).send().expect(201);

    JsonObject patch = json("{'price':5,'description':null,'attributes':{'b':{'c':null},'e':[4]}}");
    a.admin("PATCH", path, patch).send().expect(200);
    refused(a.admin("PATCH", path, json("{'price':6,'name':null}")), 422, "invalid");
    refused(a.admin("PATCH", path, json("{'id':'another'}")), 422, "invalid");

    assertThat(b.read(path))
        .isEqualTo(product(5).put("id", id).put("attributes", json("{'a':1,'b':{'d':3},'e':[4]}")));
  }

  @Test
  void simultaneousPatchesLoseNothing() {
    String path = "/v1/products/" + a.newProduct(100);

    Load.run(
        20,
        20,
        i -> pod(i).admin("PATCH", path, json("{'attributes':{'key%d':1}}", i)),
        (reply, i) -> reply.expect(200));

    assertThat(b.read(path).getJsonObject("attributes").fieldNames()).hasSize(20);
  }

  @Test
  void aProductWithReservedStockCannotBeDeleted() {
    String id = a.newStock(5);
    String reservation = a.hold(cart(line(id, 1)));
    refused(b.deleteProduct(id), 409, "stock-reserved");

    a.advance(reservation, "cancel").send().expect(200);
    b.deleteProduct(id).send().expect(204);
    refused(a.get("/v1/inventory/" + id), 404, "not-found");

    b.setPrice(id, 100);
    assertThat(a.available(id)).isZero();
  }

  @Test
  void aMultiGetKeepsTheOrderAskedAndNamesWhatIsMissing() {
    List<String> present = new ArrayList<>(a.newProducts(198));
    Collections.shuffle(present, new Random(1));
    present.subList(0, 20).forEach(b::price);
    List<String> asked = new ArrayList<>(present);
    asked.add(100, "missing-2");
    asked.add("missing-1");

    JsonObject answer = b.get("/v1/products" + idQuery(asked)).send().expect(200).json();

    assertThat(itemIds(answer)).isEqualTo(present);
    assertThat(answer.getJsonArray("missing")).containsExactly("missing-2", "missing-1");
  }

  @Test
  void aListPagesByIdToItsEnd() {
    String category = newId();
    List<JsonObject> products =
        IntStream.range(100, 220)
            .mapToObj(i -> product(i).put("id", category + i).put("category", category))
            .toList();
    a.importAll("products", products);
    String path = "/v1/products?category=" + category;

    assertThat(objects(b.get(path).send().expect(200).json(), "items"))
        .isEqualTo(products.subList(0, 50));
    assertThat(b.readAll(path + "&limit=7")).isEqualTo(products);
    assertThat(b.read(path + "&limit=500").getMap()).containsEntry("next", null);
    assertThat(b.read(path + "x")).isEqualTo(json("{'items':[],'next':null}"));
    assertThat(b.readAll("/v1/products?limit=500")).containsSequence(products);
  }

  @Test
  void aCachedListFollowsInsertsChangesMovesAndDeletes() {
    String from = newId();
    String to = newId();
    String id = newId();
    assertThat(listed(from)).isEmpty();
    assertThat(listed(to)).isEmpty();

    for (JsonObject product : List.of(product(1), product(2))) {
      a.putProduct(id, product.put("id", id).put("category", from)).send().expect(200, 201);
      assertThat(listed(from)).containsExactly(product);
    }

    a.putProduct(id, product(2).put("category", to)).send().expect(200);
    assertThat(listed(from)).isEmpty();
    assertThat(listed(to)).hasSize(1);

    a.deleteProduct(id).send().expect(204);
    assertThat(listed(to)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a;b",
        "a+b",
        "%",
        "%41",
        "a b",
        "it's",
        "say \"hi\"",
        "back\\",
        "a?b#c",
        "a&id=b",
        "a,b",
        "{tag}",
        "a:lock",
        "*",
        "...",
        "null",
        "counts",
        "Ünï",
        "灯",
        "🕯️"
      })
  void anOddIdWorksEverywhere(String id) {
    JsonObject product = product(7).put("id", id).put("category", id);
    a.putProduct(id, product).send().expect(201);
    a.setOnHand(id, 5);
    a.admin("PUT", "/v1/users/" + escape(id), user()).as(Tokens.of(id)).send().expect(201);
    String reservation = a.hold(cart(line(id, 2)).put("userId", id));

    assertThat(b.getProduct(id).send().expect(200).json()).isEqualTo(product);
    assertThat(a.getProduct(id).send().expect(200).json()).isEqualTo(product);
    assertThat(itemIds(b.read("/v1/products" + idQuery(List.of(id))))).containsExactly(id);
    assertThat(listed(id)).containsExactly(product);
    assertThat(b.available(id)).isEqualTo(3);
    assertThat(b.read("/v1/users/" + escape(id)).getString("id")).isEqualTo(id);
    assertThat(itemIds(b.read("/v1/reservations?userId=" + escape(id))))
        .containsExactly(reservation);
    assertThat(database.column("SELECT id FROM products WHERE id = ?", id)).containsExactly(id);

    a.advance(reservation, "cancel").send().expect(200);
    a.deleteProduct(id).send().expect(204);
    b.getProduct(id).send().expect(404);
  }

  @ParameterizedTest
  @ValueSource(strings = {";b", "+b", ",b", "=b", ":b", "@b"})
  void aCharacterThatAPathAllowsNeedsNoEscape(String ending) {
    String shorter = a.newProduct(1);
    String id = shorter + ending;

    a.admin("PUT", "/v1/products/" + id, product(2)).send().expect(201);

    assertThat(b.read("/v1/products/" + id)).isEqualTo(product(2).put("id", id));
    assertThat(b.price(id)).isEqualTo(2);
    assertThat(b.price(shorter)).isEqualTo(1);
  }

  @Test
  void anIdMayHave64CharactersOfAnyWidth() {
    String id = "🕯".repeat(64);

    a.setPrice(id, 3);

    assertThat(b.price(id)).isEqualTo(3);
  }

  @Test
  void idsThatDifferInCaseAreDifferentProducts() {
    String stem = newId();
    JsonObject upper = product(295).put("id", stem + "A").put("category", stem);
    JsonObject lower = product(663).put("id", stem + "a").put("category", stem);
    a.importAll("products", List.of(upper, lower));
    a.setOnHand(stem + "A", 10);
    a.setOnHand(stem + "a", 20);
    String both = idQuery(List.of(stem + "a", stem + "A"));

    Reply held = b.reserve(cart(line(stem + "A", 3))).send().expect(201);
    assertThat(objects(held.json(), "lines").get(0).getInteger("unitPrice")).isEqualTo(295);
    assertThat(objects(b.read("/v1/inventory" + both), "items"))
        .extracting(stock -> stock.getInteger("available"))
        .containsExactly(20, 7);
    assertThat(objects(b.read("/v1/products" + both), "items")).containsExactly(lower, upper);
    assertThat(listed(stem)).containsExactly(upper, lower);

    a.deleteProduct(stem + "a").send().expect(204);
    b.getProduct(stem + "a").send().expect(404);
    assertThat(b.price(stem + "A")).isEqualTo(295);
    b.assertCounts(stem + "A", 10, 3);
    assertThat(objects(b.read("/v1/products" + both), "items")).containsExactly(upper);
    assertThat(listed(stem)).containsExactly(upper);
    assertThat(b.export("products")).contains(upper).doesNotContain(lower);
  }

  private List<JsonObject> listed(String category) {
    return objects(b.read("/v1/products?category=" + escape(category)), "items");
  }
}
