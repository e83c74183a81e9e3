package dev.levee.deals;

import com.google.common.collect.Comparators;
import dev.levee.base.Loop;
import dev.levee.base.ServerClock;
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
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Gets the running and the coming slots ready, so that no reader has to: draws them, hides items
 * that no longer apply, and keeps their lists in Redis. Every pod does so. Confined to the {@link
 * Loop}.
 */
@Singleton
@Startup
final class Keeper implements ChangeLog.Listener {
  private static final Duration SHORTEST_LEAD = Duration.ofSeconds(3);
  private static final Duration LONGEST_LEAD = Duration.ofMinutes(10);
  private static final Duration PAUSE = Duration.ofMillis(500);
  private static final int MOST_SUSPECTS = 500;

  private final Source source;
  private final Writes writes;
  private final Slots slots;
  private final ServerClock clock;

  /** Products that have changed, so that their deals may have ceased to apply, or apply again. */
  private final Set<String> suspects = new HashSet<>();

  private boolean suspectsAll = true;

  Keeper(
      Loop loop,
      Database database,
      Writes writes,
      Redis redis,
      ChangeLog log,
      Slots slots,
      ServerClock clock,
      Catalog catalog,
      Settings settings) {
    this.source = database.chores;
    this.writes = writes;
    this.slots = slots;
    this.clock = clock;
    Draw draw = new Draw(source, writes, clock, settings.dealsPerSlot);
    DealLists lists = new DealLists(redis, log, clock, slots);
    loop.every(
        PAUSE,
        () -> log.isInOrder() ? Loop.repeat(this::followProducts) : Uni.createFrom().voidItem());
    loop.every(
        PAUSE, () -> log.isInOrder() ? forComingSlots(draw::fill) : Uni.createFrom().voidItem());
    loop.every(
        Duration.ofMillis(250),
        () ->
            log.lease().isHeld()
                ? forComingSlots(slot -> lists.tend(slot, source))
                : Uni.createFrom().voidItem());
    log.listen(this);
    OfferedProducts offered = new OfferedProducts(log);
    loop.every(
        PAUSE,
        () ->
            log.lease().isHeld()
                ? offered.refresh(source, notEnded())
                : Uni.createFrom().voidItem());
    catalog.onSave((transaction, ids) -> markAbsent(transaction, offered.among(ids)));
    catalog.onDeletion(
        (transaction, productId) -> {
          transaction.queue(Sql.of("DELETE FROM deal_candidates WHERE product_id = ?", productId));
          SlotTable.removeItems(transaction, notEnded(), List.of(productId));
          return Uni.createFrom().voidItem();
        });
  }

  @Override
  public void changed(Kind kind, String id) {
    suspectsAll |= kind == Kind.SLOT;
    if (kind == Kind.PRODUCT && !suspectsAll) {
      suspects.add(id);
      suspectsAll = suspects.size() >= MOST_SUSPECTS;
    }
  }

  @Override
  public void changedAll(Kind kind) {
    suspectsAll |= kind == Kind.PRODUCT || kind == Kind.SLOT;
  }

  @Override
  public void rewroteAll(Kind kind) {
    changedAll(kind);
  }

  private Uni<Void> forComingSlots(Function<Long, Uni<?>> work) {
    Duration lead =
        Comparators.max(SHORTEST_LEAD, Comparators.min(slots.length().dividedBy(2), LONGEST_LEAD));
    long last = slots.at(clock.millis() + lead.toMillis());
    return Loop.inTurn(
        Stream.iterate(slots.running(), slot -> slot <= last, slots::next).toList(), work);
  }

  /**
   * Follows what plain SQL does. It may be reloading the catalog, so no item is thrown away.
   * Answers whether there is more.
   */
  private Uni<Boolean> followProducts() {
    if (suspects.isEmpty() && !suspectsAll) {
      return Uni.createFrom().item(false);
    }
    Sql outdated =
        Sql.of(
            """
        SELECT DISTINCT product_id FROM deal_slots STRAIGHT_JOIN deal_items USING (starts_at)
         WHERE ? AND ? AND ? LIMIT ?""",
            notEnded(),
            suspectsAll ? Sql.of("TRUE") : Sql.of("product_id IN (?)", suspects),
            SlotTable.IS_MISMARKED,
            MOST_SUSPECTS);
    suspects.clear();
    suspectsAll = false;
    return source
        .select(outdated, row -> row.getString(0))
        .call(
            ids ->
                ids.isEmpty()
                    ? Uni.createFrom().voidItem()
                    : writes.run(
                        transaction ->
                            Uni.createFrom().voidItem().invoke(() -> markAbsent(transaction, ids))))
        .map(ids -> ids.size() == MOST_SUSPECTS)
        .invoke(more -> suspectsAll |= more)
        .onFailure()
        .invoke(() -> suspectsAll = true);
  }

  private void markAbsent(Transaction transaction, List<String> productIds) {
    if (!productIds.isEmpty()) {
      SlotTable.markAbsent(transaction, notEnded(), productIds);
    }
  }

  private Sql notEnded() {
    return Sql.of("starts_at >= ?", slots.running());
  }
}
