package dev.levee.acceptance;

import static dev.levee.acceptance.Acceptance.refused;
import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.line;
import static dev.levee.acceptance.Bodies.newId;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Stack;
import dev.levee.stack.Unchecked;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * No unit is sold twice or made out of nothing, whatever SQL does and in whatever order steps come.
 */
class StockSafetyIT extends Acceptance {
  @Override
  Optional<Stack> ownStack() {
    return Optional.of(new Stack().with("LEVEE_AUDIT_INTERVAL", "50ms").startPods(2));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "REPLACE INTO inventory (product_id, on_hand) VALUES ('%s', 1)",
        "DELETE FROM inventory; INSERT INTO inventory (product_id, on_hand) VALUES ('%s', 1)",
        "TRUNCATE inventory; INSERT INTO inventory (product_id, on_hand) VALUES ('%s', 1)",
        "REPLACE INTO products (id, name, price, currency) VALUES ('%s', 'Lantern', 100, 'GBP')"
      })
  void aPaidUnitIsNotSoldAgainAfter(String sql) {
    String id = a.newStock(1);
    String paid = confirmed(id);

    database.execute(sql.formatted(id));

    refused(b.reserve(cart(line(id, 1))), 409, "out-of-stock");
    b.advance(paid, "cancel").send().expect(200);
    a.assertCounts(id, 1, 0);
  }

  @Test
  void unitsThatAreGivenBackWhileTheirRowIsAwayAreForSaleAgain() {
    String id = a.newStock(1);
    String paid = confirmed(id);

    database.execute("DELETE FROM inventory WHERE product_id = ?", id);
    b.advance(paid, "cancel").send().expect(200);
    a.setOnHand(id, 1);

    b.assertCounts(id, 1, 0);
  }

  @Test
  void aShipmentDoesNotGetInTheWayOfAReload() {
    String id = a.newStock(1);
    String paid = confirmed(id);

    database.execute("DELETE FROM inventory WHERE product_id = ?", id);
    b.advance(paid, "fulfill").send().expect(200);
    commitAndWaitASecond("INSERT INTO inventory (product_id, on_hand) VALUES (?, 4)", id);

    b.assertCounts(id, 4, 0);
  }

  @Test
  void reservedStockCannotBeMovedToAnotherId() {
    String id = a.newStock(1);
    String paid = confirmed(id);
    String rename =
        "UPDATE inventory SET product_id = CONCAT(product_id, '-new') WHERE product_id = ?";

    assertThatThrownBy(() -> database.execute(rename, id)).hasMessageContaining("reserved");

    a.advance(paid, "fulfill").send().expect(200);
    assertThat(database.execute(rename, id)).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aShipmentFromAnEmptyShelfIsOwedByTheNextDelivery(boolean inSql) {
    String id = a.newStock(1);
    String paid = confirmed(id);
    a.adjust(id, newId(), -1).send().expect(200);

    b.advance(paid, "fulfill").send().expect(200);
    assertThat(a.counts(id).getMap())
        .containsEntry("onHand", 0)
        .containsEntry("reserved", 0)
        .containsEntry("short", 1);
    refused(a.adjust(id, newId(), -1), 409, "negative-stock");
    if (inSql) {
      database.execute("UPDATE inventory SET on_hand = on_hand + 1 WHERE product_id = ?", id);
    } else {
      a.adjust(id, newId(), 1).send().expect(200);
    }

    refused(b.reserve(cart(line(id, 1))), 409, "out-of-stock");
    assertThat(b.counts(id).getMap()).containsEntry("onHand", 0).containsEntry("short", 0);
  }

  @Test
  void aStocktakeSettlesAShortfall() {
    String id = a.newStock(1);
    String paid = confirmed(id);
    a.setOnHand(id, 0);
    a.advance(paid, "fulfill").send().expect(200);

    a.setOnHand(id, 2);

    assertThat(b.available(id)).isEqualTo(2);
  }

  @Test
  void anExpiredHoldThatIsCancelledCannotBePaid() {
    String id = a.newStock(1);
    String lapsed = a.hold(cart(line(id, 1)).put("holdSeconds", 1));
    a.awaitExpiry(lapsed);

    b.advance(lapsed, "cancel").send().expect(200);

    refused(a.advance(lapsed, "confirm"), 409, "wrong-status");
    b.assertCounts(id, 1, 0);
  }

  @Test
  void aHoldCanBePaidForSevenDaysAfterItsExpiry() {
    String id = a.newStock(2);
    String inTime = expiredFor(id, Duration.ofDays(7).minusMinutes(1));
    String tooLate = expiredFor(id, Duration.ofDays(7).plusMinutes(1));

    b.advance(inTime, "confirm").send().expect(200);
    refused(b.advance(tooLate, "confirm"), 409, "wrong-status");
    a.assertCounts(id, 2, 1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE reserved_units SET units = 0 WHERE product_id = ?",
        "UPDATE reserved_units SET units = 4 WHERE product_id = ?",
        "DELETE FROM reserved_units WHERE product_id = ?"
      })
  void theAuditorPutsTheReservedUnitsRightAfter(String sql) {
    String id = a.newStock(5);
    a.hold(cart(line(id, 2)));
    confirmed(id);
    long before = mismatches();

    database.execute(sql, id);

    await().until(() -> mismatches() > before);
    await().untilAsserted(() -> pods().forEach(pod -> pod.assertCounts(id, 5, 3)));
  }

  @Test
  void theAuditorLeavesCountsAloneThatMoveUnderIt() {
    String id = a.newStock(1_000_000);
    race(600, 64, i -> pod(i).reserve(cart(line(id, 1)))).forEach(reply -> reply.expect(201));
    long before = mismatches();

    try (Writer buyer =
        new Writer(
            i -> pod(i).advance(pod(i).hold(cart(line(id, 1))), "cancel").send().expect(200))) {
      Unchecked.sleep(Duration.ofSeconds(2));
      assertThat(buyer.done()).isPositive();
    }

    assertThat(mismatches()).isEqualTo(before);
    b.assertCounts(id, 1_000_000, 600);
  }

  private String confirmed(String id) {
    String reservation = a.hold(cart(line(id, 1)));
    a.advance(reservation, "confirm").send().expect(200);
    return reservation;
  }

  private String expiredFor(String id, Duration time) {
    String reservation = a.hold(cart(line(id, 1)));
    database.execute(
        "UPDATE reservations SET expires_at = ? WHERE id = ?",
        Instant.now().minus(time).toEpochMilli(),
        reservation);
    a.awaitExpiry(reservation);
    return reservation;
  }
}
