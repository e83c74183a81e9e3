package dev.levee.faults;

import static dev.levee.faults.Versions.NEVER;

import dev.levee.faults.Finding.Rule;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Checks, on the history of one product's orders, that no unit is sold twice, lost or misreported.
 */
final class Sale {
  /** A reservation as MySQL has it. Its user id is the order's idempotency key. */
  record Row(String id, String key, String status) {}

  record StockRead(long available, long began, long ended, String source) {}

  /** What a client learnt from all its attempts with one idempotency key. */
  static final class Order {
    final String key;
    final int quantity;
    private final long began;
    private final Set<String> ids = new HashSet<>();
    private long granted = NEVER;
    private long cancelBegan = NEVER;
    private long cancelled = NEVER;
    private boolean inDoubt;

    private Order(String key, int quantity, long began) {
      this.key = key;
      this.quantity = quantity;
      this.began = began;
    }

    synchronized void granted(String id, long at) {
      ids.add(id);
      granted = Math.min(granted, at);
    }

    /** An attempt got no clear answer, so it may take effect even after a retry is refused. */
    synchronized void unanswered() {
      inDoubt = true;
    }

    synchronized void cancelBegan(long at) {
      cancelBegan = Math.min(cancelBegan, at);
    }

    synchronized void cancelled(long at) {
      cancelled = Math.min(cancelled, at);
    }

    private boolean surelyHolds(long from, long until) {
      return granted < from && cancelBegan > until;
    }

    private boolean mayHold(long from, long until) {
      return (inDoubt || granted != NEVER) && began <= until && cancelled >= from;
    }
  }

  final String product;
  final int onHand;
  private final List<Order> orders = new ArrayList<>();
  private final List<StockRead> reads = new ArrayList<>();

  Sale(String product, int onHand) {
    this.product = product;
    this.onHand = onHand;
  }

  synchronized Order order(int quantity, long began) {
    Order order = new Order(product + "." + orders.size(), quantity, began);
    orders.add(order);
    return order;
  }

  synchronized void add(StockRead read) {
    reads.add(read);
  }

  /** Compares the history with the reservations and the reserved count of one MySQL snapshot. */
  synchronized List<Finding> check(List<Row> rows, long reserved, long now) {
    List<Finding> findings = new ArrayList<>();
    Map<String, List<Row>> byKey = rows.stream().collect(Collectors.groupingBy(Row::key));
    for (Order order : orders) {
      List<Row> own = byKey.getOrDefault(order.key, List.of());
      if (!agree(order, own, now)) {
        findings.add(
            oversold(
                order.began, "%s was granted as %s, and MySQL has %s", order.key, order.ids, own));
      }
      long sold =
          order.granted == NEVER
              ? 0
              : units(other -> other.surelyHolds(order.granted + 1, order.granted));
      if (sold > onHand) {
        findings.add(
            oversold(order.granted, "%s: %d of %d units were held", product, sold, onHand));
      }
    }
    long held =
        units(order -> byKey.getOrDefault(order.key, List.of()).stream().anyMatch(Sale::isHeld));
    if (reserved != held || reserved > onHand) {
      findings.add(
          oversold(
              now,
              "%s: %d on hand, %d reserved, %d in reservations",
              product,
              onHand,
              reserved,
              held));
    }
    for (StockRead read : reads) {
      long most = onHand - units(order -> order.surelyHolds(read.began(), read.ended()));
      long least = Math.max(0, onHand - units(order -> order.mayHold(read.began(), read.ended())));
      if (read.available() < least || read.available() > Math.max(0, most)) {
        findings.add(
            new Finding(
                Rule.FRESH,
                read.began(),
                "%s had %d to %d available, and %s said %d"
                    .formatted(product, least, most, read.source(), read.available())));
      }
    }
    return findings;
  }

  private static boolean agree(Order order, List<Row> rows, long now) {
    if (rows.size() != 1) {
      return rows.isEmpty() && order.ids.isEmpty();
    }
    Row row = rows.get(0);
    return order.ids.stream().allMatch(row.id()::equals)
        && (isHeld(row) ? order.mayHold(now, now) : order.cancelBegan != NEVER);
  }

  private static boolean isHeld(Row row) {
    return row.status().equalsIgnoreCase("held");
  }

  private long units(Predicate<Order> which) {
    return orders.stream().filter(which).mapToLong(order -> order.quantity).sum();
  }

  private static Finding oversold(long at, String format, Object... values) {
    return new Finding(Rule.NEVER_OVERSOLD, at, format.formatted(values));
  }
}
