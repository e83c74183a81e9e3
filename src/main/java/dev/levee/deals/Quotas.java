package dev.levee.deals;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.hash.HashCode;
import dev.levee.catalog.Catalog;
import dev.levee.changes.Commit;
import dev.levee.changes.Kind;
import dev.levee.changes.Stamps;
import dev.levee.http.Problem;
import dev.levee.mysql.Lane;
import dev.levee.mysql.Source;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The terms and sales of some deals, as one transaction sees them. They need no locks of their own:
 * whoever changes a product's sales holds its stock row.
 */
public final class Quotas {
  /** A {@link Buyer}'s part in a sale. A guest has no count. */
  public record Purchase(Sale sale, @Nullable HashCode buyer) {}

  private final Map<Sale, Offer> offers = new HashMap<>();
  private final Map<Sale, Long> sold = new HashMap<>();
  private final Map<Purchase, Long> bought = new HashMap<>();
  private final Set<Sale> changed = new LinkedHashSet<>();

  /** The counts to write, each with the time until which it must at least be kept. */
  private final Map<Purchase, Long> kept = new LinkedHashMap<>();

  /** Queues the reads, which must follow the lock on the stock. */
  public Quotas(Transaction transaction, Set<Purchase> purchases) {
    if (purchases.isEmpty()) {
      return;
    }
    List<Sale> sales = purchases.stream().map(Purchase::sale).distinct().toList();
    transaction.queueRead(
        Sql.of(
            "SELECT "
                + Offer.COLUMNS
                + ", starts_at FROM deal_items JOIN deal_slots USING (starts_at) WHERE (starts_at, product_id) IN (?)",
            Lists.transform(sales, Sale::row)),
        row -> offers.put(new Sale(row.getLong(5), row.getString(0)), Offer.read(row)));
    transaction.queueRead(unitsSold(sales), row -> sold.put(sale(row), row.getLong(2)));
    Map<HashCode, Purchase> named = new HashMap<>();
    purchases.stream()
        .filter(purchase -> purchase.buyer() != null)
        .forEach(purchase -> named.put(purchase.buyer(), purchase));
    if (!named.isEmpty()) {
      transaction.queueRead(
          Sql.of("SELECT buyer, units FROM deal_purchases WHERE buyer IN (?)", named.keySet()),
          row ->
              bought.put(
                  named.get(HashCode.fromBytes(row.getBuffer(0).getBytes())), row.getLong(1)));
    }
  }

  /** The terms, or a refusal if the slot has none that apply at the product's price. */
  public Offer offer(Sale sale, Catalog.Price listed) {
    Offer offer = terms(sale);
    if (!offer.appliesAt(listed)) {
      throw over(sale);
    }
    return offer;
  }

  private Offer terms(Sale sale) {
    Offer offer = offers.get(sale);
    if (offer == null) {
      throw over(sale);
    }
    return offer;
  }

  private static Problem over(Sale sale) {
    return Problem.conflict("deal-over", "There is no such deal on " + sale.productId() + " now.")
        .about(sale.productId());
  }

  /** Refuses unless the buyer may take this many more. */
  public void check(Purchase purchase, long units) {
    Offer offer = terms(purchase.sale());
    String id = offer.productId();
    if (offer.quantity() != null
        && sold.getOrDefault(purchase.sale(), 0L) + units > offer.quantity()) {
      throw Problem.conflict("deal-sold-out", "The deal on " + id + " has too few units left.")
          .about(id);
    }
    // Without a user, as after an erasure, there is no count to hold the units against.
    if (offer.perUserLimit() != null
        && (purchase.buyer() == null
            || bought.getOrDefault(purchase, 0L) + units > offer.perUserLimit())) {
      throw Problem.conflict(
              "deal-limit",
              "The deal on " + id + " allows " + offer.perUserLimit() + " for each user.")
          .about(id);
    }
  }

  /**
   * Negative units are given back. Users are counted even with no limit, since an edit may add one.
   */
  public void take(Purchase purchase, long units) {
    // A count that has been purged limits nothing any more.
    if (units > 0 || sold.containsKey(purchase.sale())) {
      sold.merge(purchase.sale(), units, Long::sum);
      changed.add(purchase.sale());
    }

    if (purchase.buyer() != null && (units > 0 || bought.containsKey(purchase))) {
      bought.merge(purchase, units, Long::sum);
      keep(purchase, 0);
    }
  }

  /** The buyer's count, if there is one, must last until this time. */
  public void keep(Purchase purchase, long untilMillis) {
    if (bought.containsKey(purchase)) {
      kept.merge(purchase, untilMillis, Math::max);
    }
  }

  /** Answers with what that should make the triggers log. */
  public List<Commit.Change> save(Transaction transaction) {
    transaction.queueFor(
        changed.stream()
            .map(sale -> Sql.row(sale.slot(), sale.productId(), sold.get(sale)))
            .toList(),
        "INSERT INTO deal_sales (starts_at, product_id, units) VALUES ? AS new ON DUPLICATE KEY UPDATE units = new.units");
    transaction.queueFor(
        kept.entrySet().stream()
            .map(
                count ->
                    Sql.row(
                        count.getKey().buyer(),
                        count.getKey().sale().slot(),
                        bought.get(count.getKey()),
                        count.getValue()))
            .toList(),
        """
        INSERT INTO deal_purchases (buyer, starts_at, units, kept_until) VALUES ? AS new
            ON DUPLICATE KEY UPDATE units = new.units, kept_until = GREATEST(deal_purchases.kept_until, new.kept_until)""");
    return changed.stream().map(sale -> new Commit.Change(Kind.SALE, sale.productId())).toList();
  }

  /** Deletes some old counts for each user, and answers whether there are more. */
  public static Uni<Boolean> purgeStep(Lane lane) {
    return lane.deleteSome(
        Sql.of("deal_purchases WHERE kept_until < UNIX_TIMESTAMP() * 1000 ORDER BY kept_until"));
  }

  /** The last change that bears on whether the deal can be had. */
  public static long required(Stamps stamps, Sale sale) {
    return Math.max(
        stamps.required(Kind.SALE, sale.productId()), Window.required(stamps, sale.slot()));
  }

  static Uni<Map<Sale, Long>> load(Source source, List<Sale> sales) {
    return source
        .select(unitsSold(sales))
        .map(
            rows -> {
              Map<Sale, Long> units = new HashMap<>(Maps.toMap(sales, sale -> 0L));
              rows.forEach(row -> units.put(sale(row), row.getLong(2)));
              return units;
            });
  }

  private static Sql unitsSold(List<Sale> sales) {
    return Sql.of(
        "SELECT starts_at, product_id, units FROM deal_sales WHERE (starts_at, product_id) IN (?)",
        Lists.transform(sales, Sale::row));
  }

  private static Sale sale(Row row) {
    return new Sale(row.getLong(0), row.getString(1));
  }
}
