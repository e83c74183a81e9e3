package dev.levee.inventory;

import dev.levee.catalog.Catalog;
import dev.levee.changes.Commit;
import dev.levee.changes.Kind;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stock of some products, locked by one transaction, changed in memory and written back at
 * once. What is reserved has a table of its own, so that no writer of {@code inventory} can lose
 * it.
 */
public final class Shelves {
  private record Shelf(boolean tracked, long balance) {}

  private static final Shelf NEVER_STOCKED = new Shelf(true, 0);
  private static final String INSERT =
      "INSERT INTO inventory (product_id, tracked, on_hand) VALUES ?";

  private final Map<String, Shelf> shelves = new HashMap<>();
  private final Map<String, Long> reserved = new HashMap<>();
  private final Map<String, Long> moved = new TreeMap<>();
  private final Map<String, Sql> created = new TreeMap<>();

  /** Each count in turn, since MySQL may refuse any of them. */
  private final List<Sql> updates = new ArrayList<>();

  private final List<String> updated = new ArrayList<>();
  private final Map<String, Catalog.Price> prices;

  /**
   * Queues the reads. Rows are locked in key order, so batches on different pods cannot deadlock.
   */
  public Shelves(Transaction transaction, Set<String> productIds) {
    if (!productIds.isEmpty()) {
      Sql rows = Sql.of("WHERE product_id IN (?) ORDER BY product_id", productIds);
      transaction.queueRead(
          transaction.locking(Sql.of("SELECT product_id, tracked, on_hand FROM inventory ?", rows)),
          row -> shelves.put(row.getString(0), new Shelf(row.getBoolean(1), row.getLong(2))));
      transaction.queueRead(
          transaction.locking(Sql.of("SELECT product_id, units FROM reserved_units ?", rows)),
          row -> reserved.put(row.getString(0), row.getLong(1)));
    }
    prices = Catalog.prices(transaction, productIds);
  }

  /** Null if there is no such product. */
  public Catalog.@Nullable Price price(String productId) {
    return prices.get(productId);
  }

  public Counts counts(String productId) {
    Shelf shelf = shelves.getOrDefault(productId, NEVER_STOCKED);
    return new Counts(
        productId,
        shelf.tracked(),
        shelf.balance(),
        reserved.getOrDefault(productId, 0L) + moved.getOrDefault(productId, 0L));
  }

  /** Negative units are given back. */
  public void reserve(String productId, long units) {
    moved.merge(productId, units, Long::sum);
  }

  /** Reserved units leave the warehouse, whether or not it had counted them. */
  public void ship(String productId, long units) {
    reserve(productId, -units);
    Counts counts = counts(productId);
    // A row that plain SQL has deleted comes back with a count of its own.
    if (counts.tracked() && shelves.containsKey(productId)) {
      set(counts.withBalance(counts.balance() - units));
    }
  }

  /** Leaves what is reserved alone. */
  void set(Counts counts) {
    String id = counts.productId();
    Sql row = Sql.row(id, counts.tracked(), counts.balance());
    if (shelves.put(id, new Shelf(counts.tracked(), counts.balance())) == null) {
      created.put(id, row);
    } else {
      updates.add(row);
      updated.add(id);
    }
  }

  /** Answers with what that should make the triggers log. */
  public List<Commit.Change> save(Transaction transaction) {
    // A row that was not there to be locked may have appeared since, and then this must fail.
    transaction.queueFor(List.copyOf(created.values()), INSERT);
    transaction.queueFor(
        updates,
        INSERT + " AS new ON DUPLICATE KEY UPDATE tracked = new.tracked, on_hand = new.on_hand");
    transaction.queueFor(
        moved.entrySet().stream().map(move -> Sql.row(move.getKey(), move.getValue())).toList(),
        """
        INSERT INTO reserved_units (product_id, units) VALUES ?
            AS new ON DUPLICATE KEY UPDATE units = reserved_units.units + new.units, version = version + 1""");
    // For the same reason, nothing has kept a new row's product from being deleted meanwhile.
    transaction.queueFor(
        List.copyOf(created.keySet()),
        """
        DELETE FROM inventory WHERE product_id IN (?)
           AND NOT EXISTS (SELECT 1 FROM products WHERE id = product_id FOR SHARE)""");
    return Stream.of(created.keySet(), updated, moved.keySet())
        .flatMap(Collection::stream)
        .map(id -> new Commit.Change(Kind.STOCK, id))
        .toList();
  }
}
