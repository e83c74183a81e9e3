package dev.levee.checkout;

import dev.levee.http.Fields;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a cart asks for of one item, its repeated lines added up.
 *
 * @param place of its first line, to name in a refusal
 */
record Wanted(Item item, long quantity, List<Long> expectedPrices, int place) {
  /** A product at its list price, or in the running deal. */
  record Item(String productId, boolean deal) {}

  private static final int MOST_LINES = 2000;

  /** No more than one can be right for new units, and hardly more for units that are held. */
  private static final int MOST_PRICES = 8;

  private static final long MOST_UNITS = 1_000_000_000;

  static List<Wanted> parse(Fields cart) {
    Map<Item, Wanted> wanted = new LinkedHashMap<>();
    int place = 0;
    for (Fields line :
        cart.objects("lines", 1, MOST_LINES, "productId", "quantity", "expectedPrice", "deal")) {
      Item item = new Item(line.id("productId"), line.flag("deal", false));
      long quantity = line.number("quantity", 1, MOST_UNITS);
      Long expected = line.optionalNumber("expectedPrice", 0, Fields.LARGEST_NUMBER);
      wanted.merge(
          item,
          new Wanted(item, quantity, expected == null ? List.of() : List.of(expected), place++),
          Wanted::plus);
    }
    return List.copyOf(wanted.values());
  }

  /**
   * Says what the cart means, whatever its order. It is stored as a hash, so its form must not
   * change.
   */
  static String meaning(List<Wanted> cart) {
    return cart.stream()
        .map(
            wanted ->
                wanted.item.productId()
                    + "/"
                    + wanted.item.deal()
                    + "/"
                    + wanted.quantity
                    + "/"
                    + wanted.expectedPrices)
        .sorted()
        .collect(Collectors.joining("\n"));
  }

  String productId() {
    return item.productId();
  }

  String field(String name) {
    return "lines[" + place + "]." + name;
  }

  private Wanted plus(Wanted repeat) {
    return new Wanted(
        item,
        quantity + repeat.quantity,
        Stream.concat(expectedPrices.stream(), repeat.expectedPrices.stream())
            .distinct()
            .sorted()
            .limit(MOST_PRICES)
            .toList(),
        place);
  }
}
