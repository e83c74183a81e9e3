package dev.levee.deals;

import com.google.common.hash.HashCode;
import dev.levee.documents.Attempt;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Whose counts a reservation's deal units go to. Counts go by a hash, and so need not be erased
 * with their user, who could then buy the limit again.
 *
 * @param userId null for a guest, and once the user has been erased
 * @param remembered the counts that an erased user's units are in
 */
public record Buyer(@Nullable String userId, Map<Sale, HashCode> remembered) {
  public static Buyer of(@Nullable String userId) {
    return new Buyer(userId, Map.of());
  }

  public Quotas.Purchase in(Sale sale) {
    return new Quotas.Purchase(
        sale,
        userId == null
            ? remembered.get(sale)
            : Attempt.hash(sale.slot() + "/" + sale.productId() + "/" + userId));
  }
}
