package dev.levee.acceptance;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/** Builds request bodies and takes answers apart. */
final class Bodies {
  private Bodies() {}

  /** An id that no other test uses. */
  static String newId() {
    return UUID.randomUUID().toString().substring(0, 13);
  }

  /** JSON written with single quotes. */
  static JsonObject json(String template, Object... values) {
    return new JsonObject(template.replace('\'', '"').formatted(values));
  }

  static JsonObject product(long price) {
    return json("{'name':'Lantern','price':%d,'currency':'GBP'}", price);
  }

  static JsonObject user() {
    return json("{'name':'Test User','email':'%s@example.com'}", newId());
  }

  static JsonObject line(String productId, int quantity) {
    return new JsonObject().put("productId", productId).put("quantity", quantity);
  }

  static JsonObject dealLine(String productId, int quantity) {
    return line(productId, quantity).put("deal", true);
  }

  static JsonObject cart(JsonObject... lines) {
    return new JsonObject().put("lines", new JsonArray(List.of(lines)));
  }

  static JsonObject onHand(String productId, int units) {
    return new JsonObject().put("productId", productId).put("onHand", units);
  }

  static JsonObject offer(String productId, int price) {
    return new JsonObject().put("productId", productId).put("price", price);
  }

  static List<JsonObject> objects(JsonObject parent, String array) {
    JsonArray elements = parent.getJsonArray(array);
    return IntStream.range(0, elements.size()).mapToObj(elements::getJsonObject).toList();
  }

  static List<String> itemIds(JsonObject list) {
    return objects(list, "items").stream().map(item -> item.getString("id")).toList();
  }

  static List<String> dealIds(JsonObject page) {
    return objects(page, "items").stream()
        .map(item -> item.getJsonObject("product").getString("id"))
        .toList();
  }
}
