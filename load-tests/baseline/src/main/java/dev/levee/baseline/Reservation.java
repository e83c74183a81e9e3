package dev.levee.baseline;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

record Reservation(
    String id, String status, @Nullable String userId, Instant expiresAt, List<Line> lines) {

  record Line(String productId, long quantity, long unitPrice, String currency) {}
}
