package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.json;
import static dev.levee.acceptance.Bodies.line;
import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.objects;
import static dev.levee.acceptance.Bodies.onHand;
import static dev.levee.acceptance.Bodies.product;
import static dev.levee.acceptance.Bodies.user;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.equalTo;

import dev.levee.stack.Tokens;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** NDJSON in and out, as people's tools write it. */
class ImportExportIT extends Acceptance {
  @ParameterizedTest
  @ValueSource(
      strings = {"%s\n%s\n", "%s\n%s", "%s\r\n%s\r\n", "\uFEFF%s\n%s\n", "\n%s\n\r\n \t\n %s \n\n"})
  void lineEndingsBlankLinesAndAByteOrderMarkMakeNoDifference(String layout) {
    JsonObject first = product(1).put("id", newId()).put("name", "Crème brûlée 🕯");
    JsonObject second = product(2).put("id", newId());

    assertReport(a.importText("products", layout.formatted(first, second)).send().json(), 2);

    assertThat(b.read("/v1/products/" + first.getString("id"))).isEqualTo(first);
    assertThat(b.read("/v1/products/" + second.getString("id"))).isEqualTo(second);
  }

  @Test
  void anEmptyFileImportsNothing() {
    assertReport(importLines("products"), 0);
  }

  @Test
  void badLinesAreReportedByNumberAndGoodOnesKept() {
    String id = newId();

    JsonObject report =
        importLines(
            "products",
            product(1).put("id", id + 1),
            "",
            "{\"id\":",
            product(-1).put("id", id + 4),
            product(5),
            product(6).put("id", ".."),
            "[]",
            product(8).put("id", id + 8) + " ".repeat(1_100_000),
            product(9).put("id", id + 9));

    assertReport(report, 2, 3, 4, 5, 6, 7, 8);
    assertThat(objects(report, "errors").get(1).getString("detail")).contains("price");
    assertThat(database.column("SELECT id FROM products WHERE id LIKE ?", id + "%"))
        .containsExactly(id + 1, id + 9);
  }

  @Test
  void aLineThatIsNotUtf8IsRejectedRatherThanMangled() {
    String id = newId();
    byte[] latin1 =
        product(1).put("id", id).put("name", "Café au lait").encode().getBytes(ISO_8859_1);

    a.pod()
        .given(Tokens.ADMIN)
        .contentType(Client.NDJSON)
        .body(latin1)
        .post("/v1/import/products")
        .then()
        .body("rejected", equalTo(1));

    b.getProduct(id).send().expect(404);
  }

  @Test
  void everyBadLineIsCountedAndTheFirstThousandAreListed() {
    JsonObject report = a.importText("products", "?\n".repeat(1500)).send().expect(422).json();

    assertThat(report.getInteger("rejected")).isEqualTo(1500);
    assertThat(report.getJsonArray("errors")).hasSize(1000);
  }

  @Test
  void anImportReplacesWhatIsCachedAndItsLastLineWins() {
    String id = a.newProduct(1);
    awaitInMemory(() -> b.getProduct(id));

    assertReport(importLines("products", product(2).put("id", id), product(3).put("id", id)), 2);

    assertThat(b.price(id)).isEqualTo(3);
  }

  @Test
  void aUserWhoseEmailIsTakenIsRejectedAlone() {
    JsonObject first = user().put("id", newId());
    JsonObject clash = first.copy().put("id", newId()).put("name", "Another");
    JsonObject last = user().put("id", newId());

    assertReport(importLines("users", first, clash, last), 2, 2);
    assertReport(refused(a.importText("users", clash.encode()), 422, "invalid"), 0, 1);

    assertThat(b.export("users")).contains(first, last).doesNotContain(clash);
  }

  @Test
  void anInventoryImportKeepsWhatIsReserved() {
    String counted = a.newStock(5);
    String postage = a.newProduct(1);
    a.hold(cart(line(counted, 2)));

    JsonObject report =
        importLines(
            "inventory",
            onHand(counted, 9),
            onHand("no-such-product", 1),
            json("{'productId':'%s','tracked':false}", postage),
            json("{'productId':'%s'}", counted));

    assertReport(report, 2, 2, 4);
    b.assertCounts(counted, 9, 2);
    assertThat(b.available(postage)).isNull();
  }

  @Test
  void anExportRestoresWhatWasDeleted() {
    String id = newId();
    JsonObject attributes = json("{'n':[1,2.5,null],'text':'a\\nb'}");
    JsonObject product = product(1).put("id", id).put("description", "Two\nlines");
    a.importAll("products", List.of(product.put("attributes", attributes)));
    a.importAll("users", List.of(user().put("id", id).put("attributes", attributes)));
    a.setOnHand(id, 7);
    a.putCounts(id, json("{'tracked':false}")).send().expect(200);
    List<String> kinds = List.of("products", "users", "inventory");
    List<List<JsonObject>> exports = kinds.stream().map(kind -> exported(kind, id)).toList();
    assertThat(exports).allSatisfy(lines -> assertThat(lines).hasSize(1));
    JsonObject counts = b.counts(id);
    a.deleteProduct(id).send().expect(204);
    a.admin("DELETE", "/v1/users/" + id).send().expect(204);

    kinds.forEach(kind -> a.importAll(kind, exports.get(kinds.indexOf(kind))));

    assertThat(kinds.stream().map(kind -> exported(kind, id))).isEqualTo(exports);
    assertThat(b.read("/v1/products/" + id)).isEqualTo(product);
    assertThat(b.counts(id)).isEqualTo(counts);
  }

  private List<JsonObject> exported(String kind, String id) {
    return b.export(kind).stream().filter(line -> line.getMap().containsValue(id)).toList();
  }

  private JsonObject importLines(String kind, Object... lines) {
    String text = Stream.of(lines).map(Object::toString).collect(joining("\n"));
    return a.importText(kind, text).send().expect(200).json();
  }

  private static void assertReport(JsonObject report, int imported, Integer... badLines) {
    assertThat(report.getMap())
        .containsEntry("imported", imported)
        .containsEntry("rejected", badLines.length);
    assertThat(objects(report, "errors"))
        .extracting(error -> error.getInteger("line"))
        .containsExactly(badLines);
  }
}
