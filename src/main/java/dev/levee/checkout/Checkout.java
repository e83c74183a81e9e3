package dev.levee.checkout;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.levee.base.Loop;
import dev.levee.base.ServerClock;
import dev.levee.cache.Caches;
import dev.levee.changes.Batch;
import dev.levee.changes.GroupCommit;
import dev.levee.changes.Outcome;
import dev.levee.changes.Writes;
import dev.levee.deals.Quotas;
import dev.levee.deals.Slots;
import dev.levee.documents.Attempts;
import dev.levee.documents.Constraints;
import dev.levee.http.Conditions;
import dev.levee.http.Problem;
import dev.levee.mysql.Database;
import dev.levee.mysql.Transaction;
import dev.levee.users.UserTable;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Takes orders into the group commit. */
@Singleton
public final class Checkout implements Batch<Order, Reservation> {

  private static final Duration PURGE_PAUSE = Duration.ofSeconds(10);

  private final Database database;
  private final ServerClock clock;
  private final Slots slots;
  private final SoldOut soldOut;
  private final GroupCommit<Order, Reservation> commits;
  private final Map<String, Counter> outcomes;

  Checkout(
      Loop loop,
      Database database,
      Writes writes,
      Caches caches,
      Slots slots,
      ServerClock clock,
      UserTable users,
      MeterRegistry meters) {

    this.database = database;
    this.clock = clock;
    this.slots = slots;
    soldOut = new SoldOut(loop, caches, database.loads, slots);
    commits = writes.grouped("reservation", this);
    outcomes =
        Maps.toMap(
            List.of("granted", "refused", "failed"),
            outcome -> meters.counter("levee.reservations", "outcome", outcome));
    users.onDeletion(ErasedBuyers::erase);
    loop.everyInSteps(PURGE_PAUSE, () -> Attempts.purgeStep(database.chores));
    loop.everyInSteps(PURGE_PAUSE, () -> Quotas.purgeStep(database.chores));
    loop.everyInSteps(PURGE_PAUSE, () -> ErasedBuyers.purgeStep(database.chores));
  }

  /** How many holds should have been released by now, and have not been. */
  public Uni<Long> overdueHolds() {
    return ReservationTable.countDue(database.queries, clock.millis() - Expiry.OVERDUE.toMillis());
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

  Uni<Reservation> expire(String id) {
    return commits.submit(new Order.Move(id, Conditions.NONE, Status.EXPIRED));
  }

  @Override
  public Throwable explain(Throwable failure) {
    return Constraints.explain(failure);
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
