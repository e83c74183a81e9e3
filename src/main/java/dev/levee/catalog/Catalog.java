package dev.levee.catalog;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import dev.levee.base.Body;
import dev.levee.cache.Cache;
import dev.levee.cache.Caches;
import dev.levee.changes.Kind;
import dev.levee.documents.RowTable;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** The products, for the features that sell them. */
@Singleton
public final class Catalog {
  /** What a unit costs. */
  public record Price(long amount, String currency) {
    private static final JsonFactory JSON = new JsonFactory();

    /** Of a product as it is served, whose price comes just before its currency. */
    public static Price of(Body product) {
      try (JsonParser parser = JSON.createParser(product.bytes())) {
        parser.nextToken();
        while (!parser.nextFieldName().equals("price")) {
          parser.nextToken();
        }
        long amount = parser.nextLongValue(0);
        parser.nextFieldName();
        return new Price(amount, parser.nextTextValue());
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
  }

  final ProductTable table = new ProductTable();

  private final Cache<String, Body> products;

  Catalog(Caches caches) {
    products = caches.documents(Kind.PRODUCT, "products", 55, table::load);
  }

  public Cache<String, Body> products() {
    return products;
  }

  /** Told the ids of the products that a transaction writes, within it. */
  public void onSave(BiConsumer<Transaction, List<String>> listener) {
    table.onSave(listener);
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
