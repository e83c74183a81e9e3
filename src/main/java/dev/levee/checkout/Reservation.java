package dev.levee.checkout;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.levee.base.Body;
import dev.levee.deals.Sale;
import dev.levee.http.Json;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Units set aside for a buyer.
 *
 * @param userId null for a guest, and once the user has been erased
 * @param expiresAt when the hold ends or would have ended, in milliseconds
 */
record Reservation(
    String id, @Nullable String userId, Status status, long expiresAt, List<Line> lines) {
  /** The deals that it has units of. */
  List<Sale> sales() {
    return lines.stream().map(Line::sale).flatMap(Optional::stream).distinct().toList();
  }

  Reservation with(Status next) {
    return new Reservation(id, userId, next, expiresAt, lines);
  }

  Body encode() {
    ObjectNode json = Json.object().put("id", id).put("status", status.label());
    if (userId != null) {
      json.put("userId", userId);
    }
    ArrayNode list =
        json.put("expiresAt", Instant.ofEpochMilli(expiresAt).toString()).putArray("lines");
    for (Line line : lines) {
      list.addObject()
          .put("productId", line.productId())
          .put("quantity", line.quantity())
          .put("unitPrice", line.unitPrice())
          .put("currency", line.currency())
          .put("deal", line.slot() != null);
    }
    return Json.encode(json);
  }
}
