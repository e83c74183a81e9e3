package dev.levee.checkout;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.levee.base.Loop;
import dev.levee.cache.Caches;
import dev.levee.changes.Batch;
import dev.levee.changes.GroupCommit;
import dev.levee.changes.Outcome;
import dev.levee.changes.Writes;
import dev.levee.deals.Quotas;
import dev.levee.deals.Slots;
import dev.levee.documents.Attempts;
import dev.levee.http.Conditions;
import dev.levee.http.Problem;
import dev.levee.mysql.Database;
import dev.levee.mysql.Transaction;
import dev.levee.users.UserTable;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Takes orders into the group commit, and releases holds when their time is up. */
@Singleton
public final class Checkout implements Batch<Order, Reservation> {
  private static final Duration EXPIRY_PAUSE = Duration.ofMillis(400);
  private static final Duration PURGE_PAUSE = Duration.ofSeconds(10);

  /** A hold is promised to be released within this of its time. */
  private static final Duration OVERDUE = Duration.ofSeconds(2);

  private final Database database;
  private final Slots slots;
  private final SoldOut soldOut;
  private final GroupCommit<Order, Reservation> commits;
  private final Map<String, Counter> outcomes;

  /** As many as the last look for due holds found, so it takes no query of its own. */
  private volatile long overdue;

  Checkout(
      Loop loop,
      Database database,
      Writes writes,
      Caches caches,
      Slots slots,
      UserTable users,
      MeterRegistry meters) {
    this.database = database;
    this.slots = slots;
    soldOut = new SoldOut(loop, caches, database.loads, slots);
    commits = writes.grouped("reservation", this);
    outcomes =
        Maps.toMap(
            List.of("granted", "refused", "failed"),
            outcome -> meters.counter("levee.reservations", "outcome", outcome));
    Gauge.builder("levee.holds.overdue", () -> overdue).register(meters);
    users.onDeletion(
        (transaction, userId) -> {
          ReservationTable.erase(transaction, userId);

          return Uni.createFrom().voidItem();
        });
    loop.every(EXPIRY_PAUSE, () -> Loop.repeat(this::expireSome));
    loop.everyInSteps(PURGE_PAUSE, () -> Attempts.purgeStep(database.chores));
    loop.everyInSteps(PURGE_PAUSE, () -> Quotas.purgeStep(database.chores, slots));
  }

  /** How many holds should have been released by now, and have not been. */
  public Uni<Long> overdueHolds() {
    return ReservationTable.countDue(
        database.queries, System.currentTimeMillis() - OVERDUE.toMillis());
  }

  Uni<Reservation> create(Order.Create order) {
    return soldOut
        .screen(order, () -> commits.submit(order))
        .onItemOrFailure()
        .invoke(
            (reservation, failure) ->
                requireNonNull(
                        outcomes.get(
                            failure == null
                                ? "granted"
                                : failure instanceof Problem ? "refused" : "failed"))
                    .increment());
  }

  Uni<Reservation> amend(Order.Amend order) {
    return ReservationTable.couldExist(order.id())
        ? commits.submit(order)
        : Uni.createFrom().failure(Problem.notFound());
  }

  /** Every pod does this. The row's lock lets only the first of them give the units back. */
  private Uni<Boolean> expireSome() {
    int step = 2 * GroupCommit.CAPACITY;
    return ReservationTable.due(database.chores, System.currentTimeMillis(), step)
        .chain(
            due -> {
              long late = System.currentTimeMillis() - OVERDUE.toMillis();
              overdue = due.stream().filter(hold -> hold.expiresAt() <= late).count();
              // Buyers queue behind these, so a step is bounded by its lines too.
              List<Uni<Reservation>> releases = new ArrayList<>();
              for (int lines = 0; releases.size() < due.size() && lines < 4 * step; ) {
                ReservationTable.Due hold = due.get(releases.size());
                lines += ReservationTable.linesOf(hold.id());
                releases.add(
                    commits.submit(new Order.Move(hold.id(), Conditions.NONE, Status.EXPIRED)));
              }
              return due.isEmpty()
                  ? Uni.createFrom().item(false)
                  : Uni.join()
                      .all(releases)
                      .andFailFast()
                      .replaceWith(due.size() == step || releases.size() < due.size());
            });
  }

  @Override
  public Uni<List<Outcome<Reservation>>> run(Transaction transaction, List<Order> orders) {
    return Ledger.run(transaction, orders, slots);
  }

  @Override
  public Set<String> locks(Order order) {
    // No product's id has a slash.
    Stream<String> reservation =
        order instanceof Order.Amend amend ? Stream.of("/" + amend.id()) : Stream.empty();
    return Stream.concat(reservation, order.cart().stream().map(Wanted::productId))
        .collect(Collectors.toSet());
  }

  @Override
  public int weight(Order order) {
    return order.cart().size()
        + (order instanceof Order.Amend amend ? ReservationTable.linesOf(amend.id()) : 0);
  }
}
