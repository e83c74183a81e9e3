package dev.levee.inventory;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.levee.base.Body;
import dev.levee.http.Json;
import dev.levee.mysql.Sql;
import io.vertx.sqlclient.Row;
import org.jspecify.annotations.Nullable;

/**
 * A product's stock. One that is not tracked, such as postage, is always granted.
 *
 * @param balance the units on hand or, below zero, those that were shipped without having been
 *     counted in
 */
public record Counts(String productId, boolean tracked, long balance, long reserved) {
  /** Up to the condition, for {@link #read}. */
  static Sql select(String joinToInventory) {
    return Sql.of(
        "SELECT id, COALESCE(tracked, TRUE), COALESCE(on_hand, 0), COALESCE(units, 0) FROM products "
            + joinToInventory
            + " inventory i ON i.product_id = id LEFT JOIN reserved_units r ON r.product_id = id");
  }

  static Counts read(Row row) {
    return new Counts(row.getString(0), row.getBoolean(1), row.getLong(2), row.getLong(3));
  }

  long onHand() {
    return Math.max(0, balance);
  }

  /** Null if there is no limit. Nothing is sold on a count that cannot be right. */
  public @Nullable Long available() {
    return tracked ? Long.valueOf(reserved < 0 ? 0 : Math.max(0, balance - reserved)) : null;
  }

  Counts withBalance(long units) {
    return new Counts(productId, tracked, units, reserved);
  }

  Body encode() {
    return Json.encode(
        Json.object()
            .put("productId", productId)
            .put("tracked", tracked)
            .put("onHand", onHand())
            .put("reserved", reserved)
            .put("available", available())
            .put("short", tracked ? Math.max(0, reserved - balance) : 0));
  }

  /** What anyone may know. */
  Body encodeAvailable() {
    return Json.encode(Json.object().put("productId", productId).put("available", available()));
  }

  /** A line that imports again as a count of the shelf. */
  Body encodeLine() {
    ObjectNode line = Json.object().put("productId", productId);
    if (tracked || onHand() != 0) {
      line.put("onHand", onHand());
    }
    return Json.encode(tracked ? line : line.put("tracked", false));
  }
}
