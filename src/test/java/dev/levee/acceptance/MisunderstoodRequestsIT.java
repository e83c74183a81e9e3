package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.line;
import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.objects;
import static dev.levee.acceptance.Bodies.product;
import static org.assertj.core.api.Assertions.assertThat;

import dev.levee.stack.Http.Call;
import dev.levee.stack.Tokens;
import dev.levee.stack.Wire;
import io.vertx.core.json.JsonObject;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A request that Levee would take for something else than its sender meant is refused. */
class MisunderstoodRequestsIT extends Acceptance {
  @ParameterizedTest
  @CsvSource({
    "/v1/products?catgory=x, catgory",
    "/v1/products?limit=1&Limit=1, Limit",
    "/v1/products/x?fields, fields",
    "/v1/inventory?id=x&limit=1, limit",
    "/v1/deals?limit=1, limit",
    "/v1/users?mail=x, mail",
    "/v1/export/products?category=x, category"
  })
  void anUnknownParameterIsNamedOnAConnectionsFirstReadAndOnItsLaterOnes(String path, String name) {
    try (Wire wire = new Wire(a.pod().port())) {
      for (int i = 0; i < 2; i++) {
        Wire.Response response =
            wire.send(Wire.get(path, "Authorization: Bearer " + Tokens.ADMIN)).receive();

        assertThat(response.status()).isEqualTo(422);
        assertThat(new JsonObject(response.body()).getString("field")).isEqualTo(name);
      }
    }
  }

  @Test
  void aWriteWithAnUnknownParameterWritesNothing() {
    String id = a.newStock(5);
    String dryRun = "?dryRun=true";

    for (Call write :
        List.of(
            a.importText("products" + dryRun, product(7).put("id", id).encode()),
            a.admin("PUT", "/v1/products/" + id + dryRun, product(7)),
            a.admin("DELETE", "/v1/products/" + id + dryRun),
            a.admin("POST", "/v1/reservations" + dryRun, cart(line(id, 1)))
                .header("Idempotency-Key", id))) {
      assertThat(refused(write, 422, "invalid").getString("field")).isEqualTo("dryRun");
    }

    assertThat(b.price(id)).isEqualTo(100);
    b.assertCounts(id, 5, 0);
  }

  @Test
  void accessIsCheckedBeforeTheParameters() {
    for (String path : List.of("/v1/users/u?odd", "/v1/users?odd", "/v1/export/users?odd")) {
      refused(a.get(path), 401, "unauthenticated");
      refused(a.get(path).as(Tokens.WAREHOUSE), 403, "forbidden");
    }
  }

  @Test
  void theCacheBusterPasses() {
    String id = newId();

    a.admin("PUT", "/v1/products/" + id + "?_=1", product(1)).send().expect(201);
    a.get("/v1/products/" + id + "?_=2").send().expect(200);
    a.get("/v1/products?_=3&id=" + id).send().expect(200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"products", "users", "inventory"})
  void anImportWhoseEveryLineFailsIsRefusedWithItsReport(String kind) {
    JsonObject problem = refused(a.importText(kind, "id,name\n\np1,Teapot\n"), 422, "invalid");

    assertThat(problem.getMap()).containsEntry("imported", 0).containsEntry("rejected", 2);
    assertThat(objects(problem, "errors"))
        .extracting(error -> error.getInteger("line"))
        .containsExactly(1, 3);
  }

  @ParameterizedTest
  @CsvSource({
    "Content-Encoding, gzip",
    "Content-Type, text/csv",
    "Content-Type, application/gzip",
    "Content-Type, multipart/form-data; boundary=json"
  })
  void aBodyThatIsSaidToBeSomethingElseIsNotRead(String header, String value) {
    JsonObject product = product(1).put("id", newId());

    for (Call write :
        List.of(
            a.importText("products", product.encode()),
            a.putProduct(product.getString("id"), product))) {
      refused(write.header(header, value), 415, "unsupported-media-type");
    }

    b.getProduct(product.getString("id")).send().expect(404);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "application/jsonl",
        "text/plain; charset=utf-8",
        "application/octet-stream",
        "application/x-www-form-urlencoded"
      })
  void anImportTakesTheTypesThatToolsGiveAFileOfLines(String type) {
    String line = product(1).put("id", newId()).encode();

    JsonObject report =
        a.importText("products", line).header("Content-Type", type).send().expect(200).json();

    assertThat(report.getInteger("imported")).isEqualTo(1);
  }
}
