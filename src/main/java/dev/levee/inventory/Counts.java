package dev.levee.inventory;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.levee.base.Body;
import dev.levee.http.Json;
import io.vertx.sqlclient.Row;
import org.jspecify.annotations.Nullable;

/** A product's stock. One that is not tracked, such as postage, is always granted. */
public record Counts(String productId, boolean tracked, long onHand, long reserved) {
  static final String COLUMNS =
      "COALESCE(tracked, TRUE), COALESCE(on_hand, 0), COALESCE(reserved, 0)";

  /** From a row of the id and the {@link #COLUMNS}. */
  static Counts read(Row row) {
    return new Counts(row.getString(0), row.getBoolean(1), row.getLong(2), row.getLong(3));
  }

  /** Null if there is no limit. */
  public @Nullable Long available() {
    return tracked ? Math.max(0, onHand - reserved) : null;
  }

  Counts with(long newOnHand, long newReserved) {
    return new Counts(productId, tracked, Math.max(0, newOnHand), Math.max(0, newReserved));
  }

  Body encode() {
    return Json.encode(
        Json.object()
            .put("productId", productId)
            .put("tracked", tracked)
            .put("onHand", onHand)
            .put("reserved", reserved)
            .put("available", available())
            .put("short", tracked ? Math.max(0, reserved - onHand) : 0));
  }

  /** What anyone may know. */
  Body encodeAvailable() {
    return Json.encode(Json.object().put("productId", productId).put("available", available()));
  }

  /** A line that imports again to the same counts. */
  Body encodeLine() {
    ObjectNode line = Json.object().put("productId", productId);
    if (tracked || onHand != 0) {
      line.put("onHand", onHand);
    }
    return Json.encode(tracked ? line : line.put("tracked", false));
  }
}
