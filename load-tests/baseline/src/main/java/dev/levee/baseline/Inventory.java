package dev.levee.baseline;

import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Repository;

@Repository
class Inventory {
  record Count(String productId, long onHand) {}

  private final JdbcTemplate jdbc;

  Inventory(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  void store(List<Count> counts) {
    jdbc.batchUpdate(
        """
        INSERT INTO inventory (product_id, on_hand) VALUES (?, ?) AS new
        ON DUPLICATE KEY UPDATE on_hand = new.on_hand
        """,
        counts.stream().map(count -> new Object[] {count.productId(), count.onHand()}).toList());
  }

  /** Locks in key order, so that carts cannot deadlock. The caller rolls back a refusal. */
  boolean reserve(SortedMap<String, Long> quantities) {
    int[] updated =
        jdbc.batchUpdate(
            """
            UPDATE inventory SET reserved = reserved + ?
            WHERE product_id = ? AND on_hand - reserved >= ?""",
            quantities.entrySet().stream()
                .map(line -> new Object[] {line.getValue(), line.getKey(), line.getValue()})
                .toList());
    return Arrays.stream(updated).allMatch(rows -> rows == 1);
  }
}
