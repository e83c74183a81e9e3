package dev.levee.checkout;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.levee.catalog.Catalog;
import dev.levee.deals.Buyer;
import dev.levee.deals.Offer;
import dev.levee.deals.Quotas;
import dev.levee.deals.Sale;
import dev.levee.http.Json;
import dev.levee.http.Problem;
import dev.levee.inventory.Shelves;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Prices carts and moves their units, against the stock and quotas that a transaction holds. A
 * refusal changes nothing.
 */
final class Till {
  private final Shelves shelves;
  private final Quotas quotas;
  private final long slot;

  Till(Shelves shelves, Quotas quotas, long slot) {
    this.shelves = shelves;
    this.quotas = quotas;
    this.slot = slot;
  }

  /** Turns what is held into what is wanted. Units that stay keep their price, the oldest first. */
  List<Line> grant(Buyer buyer, List<Line> held, List<Wanted> cart) {
    Map<Wanted.Item, List<Line>> heldByItem =
        held.stream().collect(Collectors.groupingBy(Line::item));
    for (Wanted wanted : cart) {
      if (shelves.price(wanted.productId()) == null && !heldByItem.containsKey(wanted.item())) {
        throw Problem.unknownProduct(wanted.field("productId"), wanted.productId());
      }
    }
    List<Line> lines = new ArrayList<>();
    for (Wanted wanted : cart) {
      lines.addAll(
          price(buyer.userId(), wanted, heldByItem.getOrDefault(wanted.item(), List.of())));
    }
    move(buyer, held, lines);
    return lines;
  }

  private List<Line> price(@Nullable String userId, Wanted wanted, List<Line> held) {
    List<Line> lines = new ArrayList<>(1);
    long missing = wanted.quantity();
    for (Line line : held) {
      if (missing > 0) {
        lines.add(line.times(Math.min(missing, line.quantity())));
        missing -= Math.min(missing, line.quantity());
      }
    }
    if (missing == 0) {
      requireExpected(wanted, lines);
      return lines;
    }
    Line more = atTodaysPrice(userId, wanted, missing);
    requireExpected(wanted, List.of(more));
    int last = lines.size() - 1;
    if (last >= 0 && lines.get(last).times(missing).equals(more)) {
      lines.set(last, more.times(lines.get(last).quantity() + missing));
    } else {
      lines.add(more);
    }
    return lines;
  }

  private Line atTodaysPrice(@Nullable String userId, Wanted wanted, long units) {
    String id = wanted.productId();
    Catalog.Price price = shelves.price(id);
    if (price == null) {
      throw Problem.unknownProduct(wanted.field("productId"), id);
    }
    if (!wanted.item().deal()) {
      return new Line(id, units, price.amount(), price.currency(), null);
    }
    Offer offer = quotas.offer(new Sale(slot, id), price);
    if (offer.perUserLimit() != null && userId == null) {
      throw Problem.invalid(
          "userId", "is required for the deal on " + id + ", which has a limit for each user");
    }
    return new Line(id, units, offer.price(), price.currency(), slot);
  }

  private static void requireExpected(Wanted wanted, List<Line> lines) {
    for (long expected : wanted.expectedPrices()) {
      if (lines.stream().noneMatch(line -> line.unitPrice() == expected)) {
        long price = lines.get(lines.size() - 1).unitPrice();
        throw Problem.conflict(
                "price-changed",
                "The price of " + wanted.productId() + " is " + price + ", not " + expected + ".")
            .at(wanted.field("expectedPrice"))
            .about(wanted.productId())
            .with("unitPrice", Json.object().numberNode(price));
      }
    }
  }

  /**
   * Gives back the one set of lines and takes the other, all or nothing. Only what grows is
   * checked.
   */
  void move(Buyer buyer, List<Line> from, List<Line> to) {
    Map<String, Long> stock = new LinkedHashMap<>();
    Map<Quotas.Purchase, Long> deals = new LinkedHashMap<>();
    tally(buyer, to, 1, stock, deals);
    tally(buyer, from, -1, stock, deals);
    deals.forEach(
        (purchase, units) -> {
          if (units > 0) {
            quotas.check(purchase, units);
          }
        });
    requireStock(stock);
    stock.forEach(shelves::reserve);
    deals.forEach(quotas::take);
  }

  void ship(List<Line> lines) {
    lines.forEach(line -> shelves.ship(line.productId(), line.quantity()));
  }

  private static void tally(
      Buyer buyer,
      List<Line> lines,
      int sign,
      Map<String, Long> stock,
      Map<Quotas.Purchase, Long> deals) {
    for (Line line : lines) {
      stock.merge(line.productId(), sign * line.quantity(), Long::sum);
      line.sale().ifPresent(sale -> deals.merge(buyer.in(sale), sign * line.quantity(), Long::sum));
    }
  }

  private void requireStock(Map<String, Long> stock) {
    ArrayNode shortLines = Json.array();
    stock.forEach(
        (id, units) -> {
          Long available =
              shelves.price(id) == null ? Long.valueOf(0) : shelves.counts(id).available();
          if (available != null && units > available) {
            shortLines
                .addObject()
                .put("productId", id)
                .put("requested", units)
                .put("available", available);
          }
        });
    if (!shortLines.isEmpty()) {
      throw Problem.conflict("out-of-stock", "There is too little stock.")
          .at("lines")
          .with("lines", shortLines);
    }
  }
}
