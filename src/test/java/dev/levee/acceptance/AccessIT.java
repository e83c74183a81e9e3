package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.json;
import static dev.levee.acceptance.Bodies.line;
import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.product;
import static dev.levee.acceptance.Bodies.user;
import static org.assertj.core.api.Assertions.assertThat;

import dev.levee.stack.Http.Call;
import dev.levee.stack.Reply;
import dev.levee.stack.Tokens;
import io.vertx.core.json.JsonObject;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who may call what. */
class AccessIT extends Acceptance {
  private final String owner = newId();
  private final Map<String, String> tokens =
      Map.of(
          "admin", Tokens.ADMIN,
          "checkout", Tokens.CHECKOUT,
          "warehouse", Tokens.WAREHOUSE,
          "owner", Tokens.of(owner),
          "stranger", Tokens.of("a-stranger", "customer"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          PUT    | /v1/products/x                       | admin
          PATCH  | /v1/products/x                       | admin
          DELETE | /v1/products/x                       | admin
          GET    | /v1/users/OWNER                      | admin owner checkout
          PUT    | /v1/users/OWNER                      | admin owner
          PATCH  | /v1/users/OWNER                      | admin owner
          DELETE | /v1/users/OWNER                      | admin owner
          GET    | /v1/users                            | admin
          GET    | /v1/users?email=x@example.com        | admin
          GET    | /v1/inventory/x/counts               | admin checkout warehouse
          PUT    | /v1/inventory/x/counts               | admin warehouse
          POST   | /v1/inventory/x/adjustments          | admin warehouse
          POST   | /v1/reservations                     | admin checkout
          PATCH  | /v1/reservations/x                   | admin checkout
          POST   | /v1/reservations/x/confirm           | admin checkout
          POST   | /v1/reservations/x/cancel            | admin checkout
          POST   | /v1/reservations/x/fulfill           | admin checkout warehouse
          GET    | /v1/reservations/x                   | admin checkout
          GET    | /v1/reservations?userId=OWNER        | admin owner checkout
          GET    | /v1/deals/slots/2100-01-01T00:00:00Z | admin
          PUT    | /v1/deals/slots/2100-01-01T00:00:00Z | admin
          DELETE | /v1/deals/slots/2100-01-01T00:00:00Z | admin
          GET    | /v1/deals/candidates                 | admin
          GET    | /v1/deals/candidates/x               | admin
          PUT    | /v1/deals/candidates/x               | admin
          DELETE | /v1/deals/candidates/x               | admin
          POST   | /v1/import/products                  | admin
          POST   | /v1/import/users                     | admin
          POST   | /v1/import/inventory                 | admin warehouse
          GET    | /v1/export/products                  | admin
          GET    | /v1/export/users                     | admin
          GET    | /v1/export/inventory                 | admin
          GET    | /v1/admin/status                     | admin
          POST   | /v1/admin/flush                      | admin
          """)
  void anEndpointAdmitsItsCallersAndNoOthers(String method, String path, String admitted) {
    Reply anonymous = call(method, path).send();
    problem(anonymous, 401, "unauthenticated");
    assertThat(anonymous.header("WWW-Authenticate")).startsWith("Bearer");

    tokens.forEach(
        (caller, token) -> {
          Reply reply = call(method, path).as(token).send();
          if (List.of(admitted.split(" ")).contains(caller)) {
            assertThat(reply.status()).as("%s: %s", caller, reply).isIn(200, 204, 404, 422);
          } else {
            problem(reply, 403, "forbidden");
          }
        });
  }

  @Test
  void aRefusalDoesNotTellWhetherTheThingExists() {
    String user = newId();
    a.admin("PUT", "/v1/users/" + user, user()).send().expect(201);
    String reservation = a.hold(cart(line(a.newStock(1), 1)).put("userId", user));
    String stranger = tokens.get("stranger");

    Map.of("/v1/users/", user, "/v1/reservations/", reservation)
        .forEach(
            (path, id) -> {
              b.get(path + id).as(Tokens.of(user)).send().expect(200);
              Reply present = b.get(path + id).as(stranger).send().expect(403);
              Reply absent = b.get(path + newId()).as(stranger).send().expect(403);
              assertThat(present.text()).isEqualTo(absent.text());
              assertThat(present.headers().entries())
                  .hasToString(absent.headers().entries().toString());
              b.get(path + id).send().expect(401);
            });
  }

  @Test
  void aRefusedWriteChangesNothing() {
    String id = a.newProduct(100);

    a.putProduct(id, product(1)).as(Tokens.CHECKOUT).send().expect(403);
    a.deleteProduct(id).as(Tokens.WAREHOUSE).send().expect(403);

    assertThat(b.price(id)).isEqualTo(100);
  }

  @Test
  void onlyTheUserClaimMakesAnOwner() {
    JsonObject claims = Tokens.claims("other").put("preferred_username", owner).put("upn", owner);

    refused(a.get("/v1/users/" + owner).as(Tokens.sign(claims)), 403, "forbidden");
    refused(a.get("/v1/users/Ann").as(Tokens.of("ann")), 403, "forbidden");
  }

  @Test
  void aGuestsReservationHasNoOwner() {
    String reservation = a.hold(cart(line(a.newStock(1), 1)));

    refused(b.get("/v1/reservations/" + reservation).as(tokens.get("stranger")), 403, "forbidden");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/v1/admin/status", "/v1/users/x"})
  void aTokenThatIsNotGoodCountsAsNone(String path) {
    long anHourAgo = Instant.now().getEpochSecond() - 3600;
    JsonObject withoutAudience = adminClaims();
    withoutAudience.remove("aud");

    for (String token :
        List.of(
            "not-a-token",
            Tokens.signWithAnotherKey(adminClaims()),
            Tokens.sign(withoutAudience),
            Tokens.sign(adminClaims().put("aud", "another-service")),
            Tokens.sign(adminClaims().put("iss", "https://another.test")),
            Tokens.sign(adminClaims().put("iat", anHourAgo - 60).put("exp", anHourAgo)))) {
      refused(a.get(path).as(token), 401, "unauthenticated");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"/q/health/live", "/q/health/ready", "/q/metrics"})
  void onlyTheManagementPortServesHealthAndMetrics(String path) {
    a.pod().management().get(path).send().expect(200);
    a.get(path).send().expect(404);
  }

  private static JsonObject adminClaims() {
    return Tokens.claims("an-admin", "admin");
  }

  /** With a body that is invalid everywhere, so that an admitted caller changes nothing. */
  private Call call(String method, String path) {
    Call call = a.pod().http().request(method, path.replace("OWNER", owner));
    if (method.equals("GET") || method.equals("DELETE")) {
      return call;
    }
    String type = path.contains("/import/") ? Client.NDJSON : "application/json";
    return call.header("Idempotency-Key", newId()).body(type, json("{'unknown':1}"));
  }
}
