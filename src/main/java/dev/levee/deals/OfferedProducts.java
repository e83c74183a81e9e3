package dev.levee.deals;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import dev.levee.changes.ChangeLog;
import dev.levee.changes.Kind;
import dev.levee.changes.Position;
import dev.levee.mysql.Source;
import dev.levee.mysql.Sql;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.function.Predicate;

/**
 * The products that are in a running or coming line-up, so that writing any other costs no
 * statement on the line-ups. It is used by the same rule as a cached entry. Confined to the {@link
 * Loop}.
 */
final class OfferedProducts {
  private static final int MOST = 50_000;

  private final ChangeLog log;
  private Position asOf = Position.NOWHERE;
  private Predicate<String> offered = id -> true;

  OfferedProducts(ChangeLog log) {
    this.log = log;
  }

  /** Those of the products that may be offered. */
  List<String> among(List<String> productIds) {
    return log.lease().isHeld() && isCurrent()
        ? productIds.stream().filter(offered).toList()
        : productIds;
  }

  Uni<Void> refresh(Source source, Sql whichSlots) {
    if (isCurrent()) {
      return Uni.createFrom().voidItem();
    }
    Position before = log.stamps().applied();
    return source
        .select(
            Sql.of("SELECT product_id FROM deal_items WHERE ? LIMIT ?", whichSlots, MOST),
            row -> row.getString(0))
        .invoke(
            ids -> {
              BloomFilter<CharSequence> filter =
                  BloomFilter.create(Funnels.unencodedCharsFunnel(), ids.size());
              ids.forEach(filter::put);
              offered = ids.size() < MOST ? filter::mightContain : id -> true;
              asOf = before;
            })
        .replaceWithVoid();
  }

  private boolean isCurrent() {
    return log.stamps().admits(asOf, log.stamps().latest(Kind.SLOT));
  }
}
