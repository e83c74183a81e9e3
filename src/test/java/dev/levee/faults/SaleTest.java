package dev.levee.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.levee.faults.Finding.Rule;
import dev.levee.faults.Sale.Order;
import dev.levee.faults.Sale.Row;
import dev.levee.faults.Sale.StockRead;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SaleTest {
  private final Sale sale = new Sale("mug", 5);
  private final Order first = granted("r1", 3, 0, 10);
  private final Row firstHeld = new Row("r1", first.key, "held");
  private final Row firstCancelled = new Row("r1", first.key, "cancelled");

  @Test
  void anAcknowledgedReservationMustExistOnce() {
    assertThat(check(3, firstHeld)).isEmpty();
    assertThat(check(0)).containsExactly(Rule.NEVER_OVERSOLD);
    assertThat(check(0, firstCancelled)).containsExactly(Rule.NEVER_OVERSOLD);
    assertThat(check(3, firstHeld, new Row("r2", first.key, "held")))
        .containsExactly(Rule.NEVER_OVERSOLD);
  }

  @Test
  void aRetryMustGiveTheSameReservation() {
    first.granted("r2", 20);
    assertThat(check(3, firstHeld)).containsExactly(Rule.NEVER_OVERSOLD);
  }

  @Test
  void theReservedCountMustMatchTheReservations() {
    assertThat(check(4, firstHeld)).containsExactly(Rule.NEVER_OVERSOLD);
  }

  @Test
  void onlyAnOrderInDoubtMayExistUnacknowledged() {
    Order second = sale.order(1, 20);
    Row row = new Row("r2", second.key, "held");
    assertThat(check(4, firstHeld, row)).containsExactly(Rule.NEVER_OVERSOLD);
    second.unanswered();
    assertThat(check(4, firstHeld, row)).isEmpty();
    assertThat(check(3, firstHeld)).isEmpty();
  }

  @Test
  void aLaterCancellationDoesNotHideAnOversale() {
    Row second = new Row("r2", granted("r2", 3, 20, 30).key, "held");
    first.cancelBegan(40);
    assertThat(check(3, firstCancelled, second)).containsExactly(Rule.NEVER_OVERSOLD);
    first.cancelBegan(25);
    assertThat(check(3, firstCancelled, second)).isEmpty();
  }

  @Test
  void anAcknowledgedCancellationMustLast() {
    first.cancelBegan(20);
    assertThat(check(3, firstHeld)).isEmpty();
    first.cancelled(30);
    assertThat(check(3, firstHeld)).containsExactly(Rule.NEVER_OVERSOLD);
  }

  @ParameterizedTest
  @CsvSource({
    "5,5,true",
    "2,5,true",
    "2,15,true",
    "5,15,false",
    "5,25,true",
    "2,25,true",
    "2,35,false",
    "1,5,false"
  })
  void aStockReadShowsWhatWasAcknowledged(long available, long at, boolean right) {
    first.cancelBegan(20);
    first.cancelled(30);
    sale.add(new StockRead(available, at, at + 1, "a pod"));
    assertThat(check(0, firstCancelled)).isEqualTo(right ? List.of() : List.of(Rule.FRESH));
  }

  private Order granted(String id, int quantity, long began, long ended) {
    Order order = sale.order(quantity, began);
    order.granted(id, ended);
    return order;
  }

  private List<Rule> check(long reserved, Row... rows) {
    return sale.check(List.of(rows), reserved, 100).stream().map(Finding::rule).toList();
  }
}
