package dev.levee.inventory;

import dev.levee.base.Body;
import dev.levee.cache.Cache;
import dev.levee.cache.Caches;
import dev.levee.cache.Definition;
import dev.levee.catalog.Catalog;
import dev.levee.changes.Kind;
import dev.levee.changes.Stamps;
import dev.levee.http.Problem;
import dev.levee.mysql.Source;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The stock levels, for reading. */
@Singleton
public final class Inventory {
  /** The counts, with the public document that most readers want. */
  public record Level(Counts counts, Body available) {}

  private final Cache<String, Level> levels;

  Inventory(Caches caches, Catalog catalog) {
    Definition<String, Level> definition =
        new Definition<>(
            "stock",
            10,
            Inventory::required,
            Inventory::load,
            level -> level.available().weight() + 120);
    levels = caches.audited(Kind.STOCK, caches.counters(definition, id -> id));
    catalog.onDeletion(Inventory::clear);
  }

  public Cache<String, Level> levels() {
    return levels;
  }

  /** A product has a level for as long as it exists, even if it was never stocked. */
  public static long required(Stamps stamps, String productId) {
    return Math.max(
        stamps.required(Kind.STOCK, productId), stamps.required(Kind.PRODUCT, productId));
  }

  /** The products that have been stocked. */
  static Uni<List<Counts>> page(Source source, String after, int limit) {
    return source.select(
        Sql.of(
            "? WHERE i.product_id > ? ORDER BY i.product_id LIMIT ?",
            Counts.select("JOIN"),
            after,
            limit),
        Counts::read);
  }

  private static Uni<Map<String, Level>> load(Source source, List<String> ids) {
    return source.selectById(
        Sql.of("? WHERE id IN (?)", Counts.select("LEFT JOIN"), ids),
        row -> {
          Counts counts = Counts.read(row);
          return new Level(counts, counts.encodeAvailable());
        });
  }

  private static Uni<Void> clear(Transaction transaction, String productId) {
    Shelves shelves = new Shelves(transaction, Set.of(productId));
    return transaction
        .flush()
        .invoke(
            () -> {
              if (shelves.counts(productId).reserved() > 0) {
                throw Problem.conflict(
                    "stock-reserved",
                    "The product cannot be deleted while some of it is reserved.");
              }
              transaction.queue(Sql.of("DELETE FROM inventory WHERE product_id = ?", productId));
            });
  }
}
