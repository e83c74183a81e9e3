package dev.levee.checkout;

import com.google.common.collect.Lists;
import dev.levee.base.Loop;
import dev.levee.base.ServerClock;
import dev.levee.changes.GroupCommit;
import dev.levee.mysql.Database;
import dev.levee.mysql.MysqlError;
import dev.levee.mysql.Sql;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Releases holds when their time is up. Every pod does so, and the row's lock lets only the first
 * of them give the units back. A hold that cannot be read, or whose rows somebody keeps locked, is
 * passed over until the next round, so that it holds up no other. Confined to the {@link Loop}.
 */
@Singleton
@Startup
final class Expiry {
  private static final Duration PAUSE = Duration.ofMillis(400);

  /** A hold is promised to be released within this of its time. */
  static final Duration OVERDUE = Duration.ofSeconds(2);

  private static final int STEP = 2 * GroupCommit.CAPACITY;

  /** Buyers queue behind a step, so it is bounded by its lines too. */
  private static final int LINES_PER_STEP = 4 * STEP;

  /** Longer than a sale's transaction keeps a row. */
  private static final Duration LOCK_PATIENCE = Duration.ofMillis(150);

  private static final int MOST_WAITS = 3;

  private final Database database;
  private final ServerClock clock;
  private final Checkout checkout;

  /** As many as the last round found, so it takes no query of its own. */
  private volatile long overdue;

  Expiry(Loop loop, Database database, ServerClock clock, Checkout checkout, MeterRegistry meters) {
    this.database = database;
    this.clock = clock;
    this.checkout = checkout;
    Gauge.builder("levee.holds.overdue", () -> overdue).register(meters);
    loop.every(PAUSE, () -> Loop.repeat(new Round()::step));
  }

  /** One walk through the holds that are due, the oldest first. */
  private final class Round {
    private final Set<String> stuck = new HashSet<>();
    private final long start = clock.millis();
    private ReservationTable.Due after = ReservationTable.Due.NONE;
    private long late;

    /** Answers whether there are more. */
    Uni<Boolean> step() {
      return ReservationTable.due(database.chores, start, after, STEP)
          .chain(
              due ->
                  ReservationTable.fitting(
                          database.chores,
                          Lists.transform(due, ReservationTable.Due::id),
                          LINES_PER_STEP)
                      .chain(ids -> step(due, ids)));
    }

    private Uni<Boolean> step(List<ReservationTable.Due> due, List<String> ids) {
      boolean more = due.size() == STEP || ids.size() < due.size();
      late +=
          due.stream()
              .limit(ids.size())
              .filter(hold -> hold.expiresAt() <= start - OVERDUE.toMillis())
              .count();
      overdue = more ? Math.max(overdue, late) : late;
      if (ids.isEmpty()) {
        return Uni.createFrom().item(false);
      }
      after = due.get(ids.size() - 1);
      return ReservationTable.findFree(database.chores, ids)
          .call(this::findStuck)
          .chain(this::release)
          .replaceWith(more);
    }

    private Uni<?> findStuck(List<Reservation> holds) {
      Set<String> busy =
          holds.stream()
              .flatMap(hold -> hold.lines().stream())
              .map(Line::productId)
              .filter(id -> !stuck.contains(id))
              .collect(Collectors.toCollection(HashSet::new));
      if (busy.isEmpty()) {
        return Uni.createFrom().voidItem();
      }
      return database
          .chores
          .select(
              Sql.of(
                  "SELECT product_id FROM inventory JOIN reserved_units USING (product_id) WHERE product_id IN (?) FOR UPDATE SKIP LOCKED",
                  busy))
          .invoke(free -> free.forEach(row -> busy.remove(row.getString(0))))
          .chain(() -> busy.isEmpty() ? Uni.createFrom().item(true) : comeFree(busy))
          .chain(free -> free ? Uni.createFrom().voidItem() : tellApart(new ArrayList<>(busy)));
    }

    /** An item that is selling is nearly always locked, but never for long. */
    private Uni<?> tellApart(List<String> busy) {
      stuck.addAll(busy);
      Collections.shuffle(busy);
      return Loop.inTurn(
          busy.size() == 1 ? List.<String>of() : busy.subList(0, Math.min(MOST_WAITS, busy.size())),
          id ->
              comeFree(Set.of(id))
                  .invoke(
                      free -> {
                        if (free) {
                          stuck.remove(id);
                        }
                      }));
    }

    private Uni<Boolean> comeFree(Set<String> productIds) {
      String wait =
          "SELECT /*+ MAX_EXECUTION_TIME(?) */ 1 FROM ? WHERE product_id IN (?) FOR UPDATE";
      return database
          .chores
          .select(
              Sql.all(
                  Stream.of("inventory", "reserved_units")
                      .map(
                          table ->
                              Sql.of(wait, LOCK_PATIENCE.toMillis(), Sql.of(table), productIds))
                      .toList()))
          .replaceWith(true)
          .onFailure(failure -> failure instanceof MysqlError error && error.isOutOfTime())
          .recoverWithItem(false);
    }

    private Uni<?> release(List<Reservation> holds) {
      List<Uni<Reservation>> releases =
          holds.stream()
              .filter(
                  hold -> hold.lines().stream().noneMatch(line -> stuck.contains(line.productId())))
              .map(hold -> checkout.expire(hold.id()).onFailure().recoverWithItem(hold))
              .toList();
      return releases.isEmpty()
          ? Uni.createFrom().voidItem()
          : Uni.join().all(releases).andFailFast();
    }
  }
}
