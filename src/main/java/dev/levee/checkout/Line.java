package dev.levee.checkout;

import dev.levee.deals.Sale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Units of a product, at the price that they were granted at.
 *
 * @param slot the deal's, or null at the list price
 */
record Line(String productId, long quantity, long unitPrice, String currency, @Nullable Long slot) {
  Line times(long units) {
    return new Line(productId, units, unitPrice, currency, slot);
  }

  /** Empty at the list price. */
  Optional<Sale> sale() {
    return Optional.ofNullable(slot).map(start -> new Sale(start, productId));
  }

  Wanted.Item item() {
    return new Wanted.Item(productId, slot != null);
  }
}
