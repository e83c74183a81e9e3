package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.json;
import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.objects;
import static dev.levee.stack.Tokens.ADMIN;
import static dev.levee.stack.Tokens.CHECKOUT;
import static dev.levee.stack.Tokens.WAREHOUSE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Http.Call;
import dev.levee.stack.Pod;
import dev.levee.stack.Reply;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * One pod's API in the shop's words. What returns a {@link Call} is not sent yet; everything else
 * is sent, and must succeed.
 */
record Client(Pod pod) {
  static final String NDJSON = "application/x-ndjson";

  static String escape(String id) {
    return URLEncoder.encode(id, UTF_8).replace("+", "%20");
  }

  static String idQuery(List<String> ids) {
    return ids.stream().map(id -> "id=" + escape(id)).collect(joining("&", "?", ""));
  }

  Call get(String path) {
    return pod.http().get(path);
  }

  Call admin(String method, String path) {
    return pod.http().request(method, path).as(ADMIN);
  }

  Call admin(String method, String path, Object json) {
    String type = method.equals("PATCH") ? "application/merge-patch+json" : "application/json";
    return admin(method, path).body(type, json);
  }

  JsonObject read(String path) {
    return admin("GET", path).send().expect(200).json();
  }

  /** Follows a list's cursors to its end. The path has a query already. */
  List<JsonObject> readAll(String path) {
    JsonObject page = read(path);
    List<JsonObject> items = new ArrayList<>(objects(page, "items"));
    while (page.getString("next") != null) {
      page = read(path + "&after=" + escape(page.getString("next")));
      items.addAll(objects(page, "items"));
    }
    return items;
  }

  Call getProduct(String id) {
    return get("/v1/products/" + escape(id));
  }

  Call putProduct(String id, JsonObject product) {
    return admin("PUT", "/v1/products/" + escape(id), product);
  }

  Call deleteProduct(String id) {
    return admin("DELETE", "/v1/products/" + escape(id));
  }

  void setPrice(String id, long price) {
    putProduct(id, Bodies.product(price)).send().expect(200, 201);
  }

  long price(String id) {
    return getProduct(id).send().expect(200).json().getLong("price");
  }

  String newProduct(long price) {
    String id = newId();
    setPrice(id, price);
    return id;
  }

  /** A new product that costs 100. */
  String newStock(int units) {
    String id = newProduct(100);
    setOnHand(id, units);
    return id;
  }

  Call putCounts(String id, JsonObject counts) {
    return admin("PUT", "/v1/inventory/" + escape(id) + "/counts", counts).as(WAREHOUSE);
  }

  void setOnHand(String id, int units) {
    putCounts(id, json("{'onHand':%d}", units)).send().expect(200);
  }

  Call adjust(String id, String key, int delta) {
    return admin(
            "POST", "/v1/inventory/" + escape(id) + "/adjustments", json("{'delta':%d}", delta))
        .as(WAREHOUSE)
        .header("Idempotency-Key", key);
  }

  /** Null for a product that is not tracked. */
  Integer available(String id) {
    return get("/v1/inventory/" + escape(id)).send().expect(200).json().getInteger("available");
  }

  JsonObject counts(String id) {
    return read("/v1/inventory/" + escape(id) + "/counts");
  }

  void assertCounts(String id, int onHand, int reserved) {
    assertThat(counts(id).getMap())
        .containsEntry("onHand", onHand)
        .containsEntry("reserved", reserved);
  }

  Call reserve(String key, JsonObject cart) {
    return admin("POST", "/v1/reservations", cart).as(CHECKOUT).header("Idempotency-Key", key);
  }

  Call reserve(JsonObject cart) {
    return reserve(newId(), cart);
  }

  /** The id of a new reservation. */
  String hold(JsonObject cart) {
    return hold(newId(), cart);
  }

  String hold(String key, JsonObject cart) {
    return reserve(key, cart).send().expect(201).json().getString("id");
  }

  Call change(String reservation, JsonObject patch) {
    return admin("PATCH", "/v1/reservations/" + reservation, patch).as(CHECKOUT);
  }

  /** The step is confirm, cancel or fulfill. */
  Call advance(String reservation, String step) {
    return admin("POST", "/v1/reservations/" + reservation + "/" + step).as(CHECKOUT);
  }

  JsonObject reservation(String id) {
    return read("/v1/reservations/" + id);
  }

  void awaitExpiry(String id) {
    await().until(() -> reservation(id).getString("status"), "expired"::equals);
  }

  Call putSlot(Instant startsAt, List<JsonObject> offers) {
    JsonObject slot = new JsonObject().put("items", new JsonArray(offers));
    return admin("PUT", "/v1/deals/slots/" + startsAt, slot);
  }

  Call importText(String kind, String text) {
    return admin("POST", "/v1/import/" + kind).body(NDJSON, text);
  }

  void importAll(String kind, List<JsonObject> lines) {
    String text = lines.stream().map(JsonObject::encode).collect(joining("\n"));
    assertThat(importText(kind, text).send().expect(200).json())
        .isEqualTo(json("{'imported':%d,'rejected':0,'errors':[]}", lines.size()));
  }

  /** New products that cost 100, in the order of their ids. */
  List<String> newProducts(int count) {
    String prefix = newId();
    List<String> ids = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      ids.add("%s-%06d".formatted(prefix, i));
    }
    importAll("products", ids.stream().map(id -> Bodies.product(100).put("id", id)).toList());
    return ids;
  }

  List<String> newStocks(int count, int units) {
    List<String> ids = newProducts(count);
    importAll("inventory", ids.stream().map(id -> Bodies.onHand(id, units)).toList());
    return ids;
  }

  List<JsonObject> export(String kind) {
    Reply reply = admin("GET", "/v1/export/" + kind).send().expect(200);
    assertThat(reply.header("Content-Type")).startsWith(NDJSON);
    return reply.text().lines().map(JsonObject::new).toList();
  }
}
