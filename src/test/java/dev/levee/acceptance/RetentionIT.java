package dev.levee.acceptance;

import static dev.levee.acceptance.Acceptance.refused;
import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.line;
import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.offer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Stack;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Old rows go only if a retention is set, and only when they are over. */
class RetentionIT extends Acceptance {
  private static final long OLD =
      Instant.now().minus(Duration.ofDays(401)).getEpochSecond() / 7200 * 7200;

  @Override
  Optional<Stack> ownStack() {
    return Optional.of(new Stack().with("LEVEE_RETENTION", "400d").startPods(1));
  }

  @Test
  void whatIsOverAndOldGoesAndAllElseStays() {
    String id = a.newStock(10);
    Map<String, String> reservations = new HashMap<>();
    for (String name : List.of("old cancel", "old confirm", "young cancel")) {
      reservations.put(name, a.hold(cart(line(id, 1))));
      a.advance(reservations.get(name), name.split(" ")[1]).send().expect(200);
    }
    a.putSlot(Instant.ofEpochSecond(OLD), List.of(offer(id, 1))).send().expect(201);
    a.putSlot(Instant.ofEpochSecond(OLD).plus(Duration.ofDays(2)), List.of(offer(id, 1)))
        .send()
        .expect(201);
    database.execute(
        """
        UPDATE reservations SET expires_at = %1$d * 1000 WHERE id <> '%2$s';
        INSERT INTO deal_sales VALUES (%1$d, 'sold', 1);
        INSERT INTO adjustments (product_id, delta, created_at)
        WITH RECURSIVE fifty (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM fifty WHERE n < 50)
        SELECT 'old', 1, %1$d * 1000 FROM fifty, fifty AS times"""
            .formatted(OLD, reservations.get("young cancel")));
    a.adjust(id, newId(), 1).send().expect(200);

    await()
        .atMost(Duration.ofSeconds(40))
        .untilAsserted(
            () ->
                assertThat(
                        Stream.of(
                                "reservations",
                                "adjustments",
                                "deal_slots",
                                "deal_items",
                                "deal_sales")
                            .map(table -> database.number("SELECT COUNT(*) FROM " + table)))
                    .containsExactly(2L, 1L, 1L, 1L, 0L));

    refused(a.admin("GET", "/v1/reservations/" + reservations.get("old cancel")), 404, "not-found");
    a.advance(reservations.get("old confirm"), "fulfill").send().expect(200);
    a.assertCounts(id, 10, 0);
  }
}
