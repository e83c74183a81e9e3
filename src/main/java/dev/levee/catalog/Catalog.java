package dev.levee.catalog;

import dev.levee.base.Body;
import dev.levee.cache.Cache;
import dev.levee.cache.Caches;
import dev.levee.changes.Kind;
import dev.levee.documents.RowTable;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** The products, for the features that sell them. */
@Singleton
public final class Catalog {
  /** What a unit costs. */
  public record Price(long amount, String currency) {}

  final ProductTable table = new ProductTable();

  private final Cache<String, Body> products;

  Catalog(Caches caches) {
    products = caches.documents(Kind.PRODUCT, "products", 55, table::load);
  }

  public Cache<String, Body> products() {
    return products;
  }

  public void onDeletion(RowTable.DeletionListener listener) {
    table.onDeletion(listener);
  }

  /**
   * Queues a read, and gives the map that it will fill. A product that does not exist has no price.
   */
  public static Map<String, Price> prices(Transaction transaction, Collection<String> ids) {
    Map<String, Price> prices = new HashMap<>();
    if (!ids.isEmpty()) {
      transaction.queueRead(
          Sql.of("SELECT id, price, currency FROM products WHERE id IN (?)", ids),
          row -> prices.put(row.getString(0), new Price(row.getLong(1), row.getString(2))));
    }
    return prices;
  }
}
