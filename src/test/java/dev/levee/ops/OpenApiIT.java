package dev.levee.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.ops.Contract.Operation;
import dev.levee.stack.Http;
import dev.levee.stack.Pod;
import dev.levee.stack.Proxy;
import dev.levee.stack.Reply;
import dev.levee.stack.Stack;
import dev.levee.stack.Tokens;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/**
 * Holds the OpenAPI file against a running pod: every answer must be documented, and every
 * documented answer must be seen. Each example that succeeds is first sent spoiled in every way
 * that the file says is refused.
 */
class OpenApiIT {
  private record Example(Operation operation, String target, String body) {
    Example at(String otherTarget) {
      return new Example(operation, otherTarget, body);
    }

    Example with(String otherBody) {
      return new Example(operation, target, otherBody);
    }
  }

  private static final Map<String, String> TOKENS =
      Map.of(
          "admin", Tokens.ADMIN,
          "checkout", Tokens.CHECKOUT,
          "warehouse", Tokens.WAREHOUSE,
          "nobody", Tokens.of("a-stranger"));

  private final Contract contract = new Contract();
  private final List<Example> examples = new ArrayList<>();
  private final SoftAssertions breaches = new SoftAssertions();
  private Pod pod;
  private int keys;

  @Test
  void theServiceAnswersAsDocumented() {
    try (Stack shop = new Stack().with("LEVEE_DEALS_SLOT", "30d");
        Proxy mysql = new Proxy(shop.database().server().port())) {
      pod = shop.with(shop.database().settings(mysql.port())).startPods(1).a();
      products();
      users();
      stock();
      deals();
      reservations();
      transfers();
      deletions();
      otherMethodsAreRefused();
      mysql.refuse();
      outage();
    }
    breaches.assertAll();
    // A slow body takes ten seconds to be refused, and the status is served through an outage.
    assertThat(contract.unseen())
        .filteredOn(answer -> !answer.endsWith(" 408"))
        .containsExactly("GET /v1/admin/status 503");
  }

  private void products() {
    String product =
        "{'name':'Teapot','description':'Red','category':'home','price':900,'currency':'EUR','attributes':{'a':[1]}}";
    works(201, "PUT", "/v1/products/p", product);
    works(200, "PUT", "/v1/products/p", product);
    works(201, "PUT", "/v1/products/q", "{'id':'q','name':'Mug','price':0,'currency':'GBP'}");
    works(200, "PATCH", "/v1/products/q", "{'price':5,'description':null}");
    works(200, "GET", "/v1/products/p", null);
    works(200, "GET", "/v1/products?id=p&id=absent", null);
    String next = works(200, "GET", "/v1/products?limit=1", null).json().getString("next");
    works(200, "GET", "/v1/products?category=home&after=" + next, null);
  }

  private void users() {
    works(201, "PUT", "/v1/users/u", "{'name':'U','email':'u@example.com'}");
    works(201, "PUT", "/v1/users/v", "{'name':'V','email':'v@example.com'}");
    works(200, "PUT", "/v1/users/u", "{'name':'U','email':'u@example.com','attributes':{}}");
    works(200, "PATCH", "/v1/users/u", "{'name':'You'}");
    conflicts("PUT", "/v1/users/v", "{'name':'V','email':'U@example.com'}");
    conflicts("PATCH", "/v1/users/v", "{'email':'U@example.com'}");
    works(200, "GET", "/v1/users/u", null);
    works(200, "GET", "/v1/users?email=u@example.com&limit=5", null);
  }

  private void stock() {
    works(200, "PUT", "/v1/inventory/p/counts", "{'onHand':10}");
    works(200, "PUT", "/v1/inventory/q/counts", "{'tracked':false}");
    works(200, "POST", "/v1/inventory/p/adjustments", "{'delta':5,'reason':'delivery'}");
    conflicts("POST", "/v1/inventory/p/adjustments", "{'delta':-99}");
    works(200, "GET", "/v1/inventory/p", null);
    works(200, "GET", "/v1/inventory/q/counts", null);
    works(200, "GET", "/v1/inventory?id=p&id=q&id=absent", null);
  }

  private void deals() {
    String slot =
        "/v1/deals/slots/" + works(200, "GET", "/v1/deals", null).json().getString("startsAt");
    String items =
        "{'items':[{'productId':'p','price':450,'quantity':5,'perUserLimit':2},{'productId':'q','price':1}]}";
    works(201, "PUT", slot, items);
    works(200, "PUT", slot, works(200, "GET", slot, null).text());
    works(200, "GET", "/v1/deals?page=1&size=2", null);
    works(201, "PUT", "/v1/deals/candidates/p", "{'price':450}");
    works(200, "PUT", "/v1/deals/candidates/p", "{'price':450,'quantity':5,'perUserLimit':1}");
    works(200, "GET", "/v1/deals/candidates/p", null);
    works(200, "GET", "/v1/deals/candidates?limit=5", null);
  }

  private void reservations() {
    String all = "/v1/reservations";
    String cart =
        "{'userId':'u','holdSeconds':600,'lines':[{'productId':'p','quantity':1,'deal':true,'expectedPrice':450}]}";
    String paid = works(201, "POST", all, cart).header("Location");
    String dropped =
        works(201, "POST", all, "{'lines':[{'productId':'p','quantity':1}]}").header("Location");
    conflicts("POST", all, "{'lines':[{'productId':'p','quantity':99}]}");
    conflicts("POST", all, "{'lines':[{'productId':'p','quantity':1,'expectedPrice':1}]}");
    conflicts("POST", all, "{'userId':'u','lines':[{'productId':'p','quantity':2,'deal':true}]}");
    conflicts("DELETE", "/v1/products/p", null);
    works(200, "GET", paid, null);
    works(200, "GET", all + "?userId=u&limit=5", null);
    works(200, "PATCH", dropped, "{'holdSeconds':60,'lines':[{'productId':'p','quantity':2}]}");
    works(200, "POST", dropped + "/cancel", null);
    works(200, "POST", paid + "/confirm", null);
    works(200, "POST", paid + "/fulfill", null);
    for (String step : List.of("/confirm", "/cancel", "/fulfill")) {
      check(422, example("POST", paid + step, "{'odd':1}"), Map.of());
    }
    conflicts("PATCH", paid, "{'holdSeconds':60}");
    conflicts("POST", paid + "/cancel", null);
    conflicts("POST", dropped + "/confirm", null);
    conflicts("POST", dropped + "/fulfill", null);
  }

  private void transfers() {
    for (String table : List.of("products", "users", "inventory")) {
      String lines = works(200, "GET", "/v1/export/" + table, null).text();
      works(200, "POST", "/v1/import/" + table, lines);
      Example bad = example("POST", "/v1/import/" + table, "{}");
      Reply report = check(200, bad.with(lines + "{}"), Map.of());
      assertThat(report.json().getJsonArray("errors")).hasSize(1);
      assertThat(check(422, bad, Map.of()).json().getJsonArray("errors")).hasSize(1);
      check(415, bad, Map.of("Content-Type", "text/csv"));
    }
    works(200, "GET", "/v1/admin/status", null);
    works(204, "POST", "/v1/admin/flush", null);
  }

  private void deletions() {
    String slot = pod.http().get("/v1/deals").send().json().getString("startsAt");
    works(204, "DELETE", "/v1/deals/candidates/p", null);
    works(204, "DELETE", "/v1/deals/slots/" + slot, null);
    works(204, "DELETE", "/v1/users/u", null);
    works(204, "DELETE", "/v1/products/p", null);
  }

  private void otherMethodsAreRefused() {
    List<String> documented = contract.operations().stream().map(Operation::toString).toList();
    for (String path : documented.stream().map(route -> route.split(" ")[1]).distinct().toList()) {
      for (String method : List.of("GET", "PUT", "PATCH", "POST", "DELETE")) {
        if (!documented.contains(method + " " + path)) {
          pod.http().request(method, path.replace("{id}", "q")).send().expect(404, 405);
        }
      }
    }
  }

  private void outage() {
    await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> !pod.status().getJsonObject("lease").getBoolean("held"));
    for (Example example : examples) {
      int status = example.target().endsWith("/status") ? 200 : 503;
      check(status, example, Map.of("Cache-Control", "stale-if-error=0"));
    }
  }

  private Reply works(int status, String method, String target, String body) {
    Example example = example(method, target, body);
    Operation operation = example.operation();
    contract.checkRequest(operation, target, example.body());
    examples.add(example);
    spoilAccess(example);
    spoilTarget(example);
    if (body != null && !operation.bodyType().endsWith("ndjson")) {
      check(400, example.with("{"), Map.of());
      check(413, example.with(" ".repeat((1 << 20) + 1)), Map.of());
      check(415, example, Map.of("Content-Type", "text/plain"));
      check(422, example.with(new JsonObject(example.body()).put("odd", 1).encode()), Map.of());
    }
    if (contract.parameters(operation).contains("If-Match")) {
      check(412, example, Map.of("If-Match", "\"another\""));
    }
    Reply reply = check(status, example, Map.of());
    if (operation.documents(304)) {
      check(304, example, Map.of("If-None-Match", reply.header("ETag")));
    }
    return reply;
  }

  private void conflicts(String method, String target, String body) {
    check(409, example(method, target, body), Map.of());
  }

  private void spoilAccess(Example example) {
    List<String> groups = example.operation().groups();
    if (!groups.isEmpty()) {
      check(401, example, Map.of("Authorization", "Bearer none"));
      TOKENS.forEach(
          (group, token) -> {
            if (!group.equals("admin") && !groups.contains(group)) {
              check(403, example, Map.of("Authorization", "Bearer " + token));
            }
          });
    }
  }

  private void spoilTarget(Example example) {
    Operation operation = example.operation();
    String template = operation.template();
    String separator = example.target().contains("?") ? "&" : "?";
    check(422, example.at(example.target() + separator + "odd=1"), Map.of());
    if (template.contains("{")) {
      String slot = "{startsAt}";
      check(400, example.at(template.replaceAll("\\{\\w+}", "é")), Map.of());
      int invalid = template.contains("reservations") ? 404 : 422;
      check(invalid, example.at(template.replaceAll("\\{\\w+}", "%20")), Map.of());
      if (operation.documents(404)) {
        String absent = template.contains(slot) ? "1970-01-01T00:00:00Z" : "absent";
        check(404, example.at(template.replaceAll("\\{\\w+}", absent)), Map.of());
      }
    } else if (example.target().contains("?")) {
      check(400, example.at(example.target() + "é"), Map.of());
      List<String> numbers =
          contract.parameters(operation).stream()
              .filter(Set.of("limit", "size")::contains)
              .toList();
      check(
          422,
          example.at(template + (numbers.isEmpty() ? "" : "?" + numbers.get(0) + "=0")),
          Map.of());
    }
  }

  /** Bodies are written here with single quotes. */
  private Example example(String method, String target, String body) {
    return new Example(
        contract.find(method, target), target, body == null ? null : body.replace('\'', '"'));
  }

  private Reply check(int status, Example example, Map<String, String> headers) {
    Operation operation = example.operation();
    Http.Call call = pod.http().request(operation.method(), example.target());
    if (example.body() != null) {
      call.body(
          Objects.requireNonNullElse(operation.bodyType(), "application/json"), example.body());
    }
    List<String> groups = operation.groups();
    if (!groups.isEmpty()) {
      call.as(TOKENS.get(groups.get(groups.size() - 1)));
    }
    if (contract.parameters(operation).contains("Idempotency-Key")) {
      call.header("Idempotency-Key", "key-" + keys++);
    }
    headers.forEach(call::header);
    Reply reply = call.send();
    breaches
        .assertThat(reply.status())
        .as("%s %s with %s: %s", operation.method(), example.target(), headers.keySet(), reply)
        .isEqualTo(status);
    breaches.check(() -> contract.checkAnswer(operation, reply));
    return reply;
  }
}
