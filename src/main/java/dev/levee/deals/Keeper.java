package dev.levee.deals;

import com.google.common.collect.Comparators;
import dev.levee.base.Loop;
import dev.levee.base.Settings;
import dev.levee.catalog.Catalog;
import dev.levee.changes.ChangeLog;
import dev.levee.changes.Kind;
import dev.levee.changes.Writes;
import dev.levee.mysql.Database;
import dev.levee.mysql.Source;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import dev.levee.redis.Redis;
import io.quarkus.runtime.Startup;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Gets the running and the coming slots ready, so that no reader has to: draws them, takes deleted
 * products out, and keeps their lists in Redis. Every pod does so. Confined to the {@link Loop}.
 */
@Singleton
@Startup
final class Keeper implements ChangeLog.Listener {
  private static final Duration SHORTEST_LEAD = Duration.ofSeconds(3);
  private static final Duration LONGEST_LEAD = Duration.ofMinutes(10);
  private static final int MOST_SUSPECTS = 500;

  private final Source source;
  private final Writes writes;
  private final Slots slots;
  private final Duration lead;

  /** Products that have changed, and so may be gone. */
  private final Set<String> suspects = new HashSet<>();

  private boolean suspectsAll = true;

  Keeper(
      Loop loop,
      Database database,
      Writes writes,
      Redis redis,
      ChangeLog log,
      Slots slots,
      Catalog catalog,
      Settings settings) {
    this.source = database.chores;
    this.writes = writes;
    this.slots = slots;
    lead =
        Comparators.max(SHORTEST_LEAD, Comparators.min(slots.length().dividedBy(2), LONGEST_LEAD));
    Draw draw = new Draw(source, writes, settings.dealsPerSlot);
    DealLists lists = new DealLists(redis, log, slots);
    loop.every(
        Duration.ofMillis(500),
        () ->
            log.lease().isHeld()
                ? prune().chain(() -> forComingSlots(draw::fill))
                : Uni.createFrom().voidItem());
    loop.every(
        Duration.ofMillis(250),
        () ->
            log.lease().isHeld()
                ? forComingSlots(slot -> lists.tend(slot, source))
                : Uni.createFrom().voidItem());
    log.listen(this);
    catalog.onDeletion(
        (transaction, productId) -> {
          transaction.queue(Sql.of("DELETE FROM deal_candidates WHERE product_id = ?", productId));
          return remove(transaction, List.of(productId));
        });
  }

  @Override
  public void changed(Kind kind, String id) {
    if (kind == Kind.PRODUCT && !suspectsAll) {
      suspects.add(id);
      suspectsAll = suspects.size() >= MOST_SUSPECTS;
    }
  }

  @Override
  public void changedAll(Kind kind) {
    suspectsAll |= kind == Kind.PRODUCT;
  }

  private Uni<Void> forComingSlots(Function<Long, Uni<Void>> work) {
    long last = slots.at(System.currentTimeMillis() + lead.toMillis());
    return Multi.createFrom()
        .items(Stream.iterate(slots.running(), slot -> slot <= last, slots::next))
        .call(work::apply)
        .onItem()
        .ignoreAsUni();
  }

  /** Follows the deletions that plain SQL has made. */
  private Uni<Void> prune() {
    if (suspects.isEmpty() && !suspectsAll) {
      return Uni.createFrom().voidItem();
    }
    Sql gone =
        Sql.of(
            """
        SELECT DISTINCT product_id FROM deal_slots STRAIGHT_JOIN deal_items USING (starts_at)
         WHERE starts_at >= ? AND ? AND NOT EXISTS (SELECT 1 FROM products WHERE id = product_id)""",
            slots.running(),
            suspectsAll ? Sql.of("TRUE") : Sql.of("product_id IN (?)", suspects));
    suspects.clear();
    suspectsAll = false;
    return source
        .select(gone, row -> row.getString(0))
        .chain(
            ids ->
                ids.isEmpty()
                    ? Uni.createFrom().voidItem()
                    : writes.run(transaction -> remove(transaction, ids)))
        .onFailure()
        .invoke(() -> suspectsAll = true);
  }

  private Uni<Void> remove(Transaction transaction, List<String> productIds) {
    SlotTable.removeItems(transaction, Sql.of("starts_at >= ?", slots.running()), productIds);
    return Uni.createFrom().voidItem();
  }
}
