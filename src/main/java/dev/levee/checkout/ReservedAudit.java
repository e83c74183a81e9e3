package dev.levee.checkout;

import static java.util.Objects.requireNonNull;

import dev.levee.base.Loop;
import dev.levee.changes.ChangeLog;
import dev.levee.mysql.Database;
import dev.levee.mysql.Lane;
import dev.levee.mysql.Sql;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds the units that count as reserved against the reservations, and puts a wrong count right.
 *
 * <p>A round notes the counts of some products, and then adds up all open reservations, a small
 * page at a time and with no snapshot. A count is judged only if its version is still the same at
 * the end, since then none of the product's reservations has moved. Confined to the {@link Loop}.
 */
@Singleton
public final class ReservedAudit {
  /** {@code version} is null for a product that has never been reserved. */
  private record Count(long units, @Nullable Long version) {}

  private static final int PRODUCTS = 10_000;
  private static final int PAGE = 2000;
  private static final int LINES_PER_PAGE = 500;
  private static final int STEPS_OF_REST = 5;
  private static final List<String> NOTHING = List.of();

  private final Lane lane;
  private final ChangeLog log;
  private final Map<String, Count> counts = new HashMap<>();
  private final Map<String, Long> sums = new HashMap<>();
  private String lastProduct = "";

  /** Null once the round has seen every reservation. */
  private @Nullable String lastReservation;

  private boolean sawAll;
  private long epoch;
  private int rest;

  ReservedAudit(Database database, ChangeLog log) {
    this.lane = database.audit;
    this.log = log;
  }

  /** Gives the products whose counts were wrong. Only the step that ends a round finds any. */
  public Uni<List<String>> step() {
    // A restore may have been under way, with its tables half loaded.
    if (!log.isInOrder()) {
      return Uni.createFrom().item(NOTHING);
    }
    if (log.stamps().epoch() != epoch) {
      epoch = log.stamps().epoch();
      counts.clear();
    }
    if (counts.isEmpty()) {
      return rest-- > 0 ? Uni.createFrom().item(NOTHING) : begin().replaceWith(NOTHING);
    }
    return lastReservation == null ? judge() : addPage(lastReservation).replaceWith(NOTHING);
  }

  private Uni<?> begin() {
    rest = STEPS_OF_REST;
    return lane.select(
            Sql.of(
                "SELECT id, COALESCE(units, 0), version FROM products LEFT JOIN reserved_units ON product_id = id WHERE id > ? ORDER BY id LIMIT ?",
                lastProduct,
                PRODUCTS))
        .invoke(
            rows -> {
              rows.forEach(
                  row -> counts.put(row.getString(0), new Count(row.getLong(1), row.getLong(2))));
              lastProduct = rows.size() < PRODUCTS ? "" : rows.get(PRODUCTS - 1).getString(0);
              lastReservation = "";
              sums.clear();
              sawAll = true;
            });
  }

  private Uni<?> addPage(String after) {
    return lane.select(
            Sql.of(
                "SELECT id, status IN ('held', 'confirmed') FROM reservations WHERE id > ? ORDER BY id LIMIT ?",
                after,
                PAGE))
        .chain(
            rows -> {
              List<String> open =
                  rows.stream()
                      .filter(row -> row.getBoolean(1))
                      .map(row -> row.getString(0))
                      .toList();
              String end = rows.size() == PAGE ? rows.get(PAGE - 1).getString(0) : null;
              return ReservationTable.fitting(lane, open, LINES_PER_PAGE)
                  .call(this::add)
                  .invoke(
                      ids ->
                          lastReservation =
                              ids.size() < open.size() ? ids.get(ids.size() - 1) : end);
            });
  }

  private Uni<?> add(List<String> ids) {
    if (ids.isEmpty()) {
      return Uni.createFrom().voidItem();
    }
    return ReservationTable.findReadable(lane, ids)
        .invoke(
            reservations -> {
              sawAll &= reservations.size() == ids.size();
              reservations.stream()
                  .flatMap(reservation -> reservation.lines().stream())
                  .filter(line -> counts.containsKey(line.productId()))
                  .forEach(line -> sums.merge(line.productId(), line.quantity(), Long::sum));
            });
  }

  private Uni<List<String>> judge() {
    Map<String, Count> judged = Map.copyOf(counts);
    counts.clear();
    List<String> differing =
        judged.entrySet().stream()
            // A cart that cannot be read may hold what seems too much.
            .filter(
                count ->
                    sawAll
                        ? count.getValue().units() != sum(count.getKey())
                        : count.getValue().units() < sum(count.getKey()))
            .map(Map.Entry::getKey)
            .toList();
    List<String> wrong = new ArrayList<>();
    return Loop.inTurn(
            differing,
            id ->
                repair(id, requireNonNull(judged.get(id)))
                    .invoke(
                        repaired -> {
                          if (repaired) {
                            wrong.add(id);
                          }
                        }))
        .replaceWith(wrong);
  }

  private long sum(String productId) {
    return sums.getOrDefault(productId, 0L);
  }

  /** Answers whether the count had stood still, and so was wrong. */
  private Uni<Boolean> repair(String productId, Count count) {
    Sql repair =
        count.version() == null
            ? Sql.of(
                "INSERT IGNORE INTO reserved_units (product_id, units) VALUES (?, ?)",
                productId,
                sum(productId))
            : Sql.of(
                "UPDATE reserved_units SET units = ?, version = version + 1 WHERE product_id = ? AND version = ?",
                sum(productId),
                productId,
                count.version());
    return lane.select(Sql.of("?; SELECT ROW_COUNT()", repair))
        .map(rows -> rows.get(0).getLong(0) > 0);
  }
}
