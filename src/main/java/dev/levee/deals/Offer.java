package dev.levee.deals;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import dev.levee.catalog.Catalog;
import dev.levee.http.Fields;
import dev.levee.http.Json;
import dev.levee.http.Problem;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A product's terms in a deal.
 *
 * @param currency null in a request that leaves it to the product, and if SQL set a deal on no
 *     product
 * @param quantity the most units in a slot, or null for all the stock
 */
public record Offer(
    String productId,
    long price,
    @Nullable String currency,
    @Nullable Long quantity,
    @Nullable Long perUserLimit) {
  static final String COLUMNS = "product_id, price, currency, quantity, per_user_limit";

  static final String[] FIELDS = {"productId", "price", "currency", "quantity", "perUserLimit"};

  static Offer parse(@Nullable String productId, Fields fields) {
    return new Offer(
        fields.id("productId", productId),
        fields.number("price", 0, Fields.LARGEST_NUMBER),
        fields.optionalText("currency", 3),
        fields.optionalNumber("quantity", 0, Fields.LARGEST_NUMBER),
        fields.optionalNumber("perUserLimit", 1, Fields.LARGEST_NUMBER));
  }

  /** From a row that starts with the {@link #COLUMNS}. */
  static Offer read(Row row) {
    return new Offer(
        row.getString(0), row.getLong(1), row.getString(2), row.getLong(3), row.getLong(4));
  }

  /** {@link #appliesAt} in SQL, for the offers of a table. */
  static Sql applies(String table) {
    return Sql.of(
        "EXISTS (SELECT 1 FROM products p WHERE p.id = %1$s.product_id AND p.currency = %1$s.currency AND %1$s.price BETWEEN 0 AND p.price)"
            .formatted(table));
  }

  /**
   * A deal in another currency than its product's, or above its price, is neither shown nor sold.
   */
  public boolean appliesAt(Catalog.Price listed) {
    return listed.currency().equals(currency) && price >= 0 && price <= listed.amount();
  }

  /**
   * The offers in their products' currencies. Fails on the first that would not apply.
   *
   * @param prefix of the fields of the offer at a place
   */
  static Uni<List<Offer>> complete(
      Transaction transaction, List<Offer> offers, IntFunction<String> prefix) {
    Map<String, Catalog.Price> prices =
        Catalog.prices(transaction, Lists.transform(offers, Offer::productId));
    return transaction
        .flush()
        .map(
            ignored ->
                IntStream.range(0, offers.size())
                    .mapToObj(
                        i ->
                            offers
                                .get(i)
                                .at(prices.get(offers.get(i).productId()), prefix.apply(i)))
                    .toList());
  }

  private Offer at(Catalog.@Nullable Price listed, String prefix) {
    if (listed == null) {
      throw Problem.unknownProduct(prefix + "productId", productId);
    }
    if (currency != null && !currency.equals(listed.currency())) {
      throw Problem.invalid(
              prefix + "currency", "must be the product's, which is " + listed.currency())
          .about(productId);
    }
    Offer offer = new Offer(productId, price, listed.currency(), quantity, perUserLimit);
    if (!offer.appliesAt(listed)) {
      throw Problem.invalid(
              prefix + "price", "must not be above the product's, which is " + listed.amount())
          .about(productId);
    }
    return offer;
  }

  /** As a row of the {@link #COLUMNS}, without its brackets. */
  Sql values() {
    return Sql.of("?, ?, ?, ?, ?", productId, price, currency, quantity, perUserLimit);
  }

  /** From what {@link #json} gave. It is MySQL's data, so the rules for requests do not apply. */
  static Offer decode(JsonNode json) {
    return new Offer(
        json.path("productId").asText(),
        json.path("price").asLong(),
        json.path("currency").textValue(),
        optional(json, "quantity"),
        optional(json, "perUserLimit"));
  }

  private static @Nullable Long optional(JsonNode json, String name) {
    return json.has(name) ? json.path(name).asLong() : null;
  }

  ObjectNode json() {
    ObjectNode json = Json.object().put("productId", productId).put("price", price);
    if (currency != null) {
      json.put("currency", currency);
    }
    if (quantity != null) {
      json.put("quantity", quantity);
    }
    return perUserLimit == null ? json : json.put("perUserLimit", perUserLimit);
  }
}
