package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.product;
import static org.assertj.core.api.Assertions.assertThat;

import dev.levee.stack.Http.Call;
import dev.levee.stack.Reply;
import dev.levee.stack.Stack;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The headers that proxies, caches and generic clients go by. */
class ProxyHeadersIT extends Acceptance {
  private static final String SHOP = "https://shop.example";

  @Test
  void aTagThatAProxyHasWeakenedStillMatchesItsVersionAndNoOther() {
    String id = a.newProduct(1);
    String weak = "W/" + a.getProduct(id).send().header("ETag");

    a.putProduct(id, product(2)).header("If-Match", weak).send().expect(200);
    refused(b.putProduct(id, product(3)).header("If-Match", weak), 412, "precondition-failed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          POST   | /v1/products/p             | DELETE, GET, HEAD, PATCH, PUT
          DELETE | /v1/products               | GET, HEAD
          POST   | /v1/inventory/p/counts     | GET, HEAD, PUT
          PUT    | /v1/reservations           | GET, HEAD, POST
          GET    | /v1/reservations/r/confirm | POST
          GET    | /v1/import/users           | POST
          TRACE  | /v1/admin/status           | GET, HEAD
          """)
  void aRefusedMethodIsToldTheAllowedOnes(String method, String path, String allowed) {
    Reply reply = a.admin(method, path).send();

    problem(reply, 405, "method-not-allowed");
    assertThat(reply.header("Allow")).isEqualTo(allowed);
  }

  @Test
  void withCorsEveryAnswerThatACacheMayKeepVariesByOrigin() {
    try (Stack own = new Stack().with("LEVEE_CORS_ORIGINS", SHOP).startPods(1)) {
      Client client = new Client(own.a());
      String id = client.newProduct(1);
      String tag = client.getProduct(id).send().header("ETag");

      for (Call call :
          List.of(
              client.getProduct(id),
              client.getProduct(id).header("If-None-Match", tag),
              client.getProduct(id).header("Origin", SHOP),
              client.getProduct(id).header("Origin", "https://other.example"),
              own.a()
                  .http()
                  .request("OPTIONS", "/v1/products/" + id)
                  .header("Origin", SHOP)
                  .header("Access-Control-Request-Method", "PUT"))) {
        assertThat(call.send().headers().getAll("Vary")).as("%s", call).containsExactly("Origin");
      }
    }
  }
}
