package dev.levee.checkout;

import dev.levee.changes.Commit;
import dev.levee.changes.Outcome;
import dev.levee.deals.Buyer;
import dev.levee.deals.Quotas;
import dev.levee.deals.Sale;
import dev.levee.deals.Slots;
import dev.levee.documents.Attempt;
import dev.levee.documents.Attempts;
import dev.levee.http.Problem;
import dev.levee.inventory.Shelves;
import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One transaction's worth of orders, decided in the order of their arrival.
 *
 * <p>Every transaction locks in the same order: reservations, then stock. Quotas and idempotency
 * keys are read after the stock is locked, which is all the protection that they need.
 */
final class Ledger {
  /** How long after its expiry a hold can still be paid. */
  private static final Duration LATE_PAYMENT = Duration.ofDays(7);

  /** A buyer's count outlasts the slot, and any late payment that it must be held against. */
  private static final Duration COUNT_KEPT = LATE_PAYMENT.plusDays(1);

  private final Transaction transaction;
  private final Slots slots;
  private final Map<String, Buyer> buyers;
  private final Map<String, Reservation> reservations;

  /** Each version in turn, since MySQL may refuse any of them. */
  private final List<Reservation> written = new ArrayList<>();

  private final Shelves shelves;
  private final Quotas quotas;
  private final Attempts attempts;
  private final Till till;

  private Ledger(
      Transaction transaction,
      List<Order> orders,
      Map<String, Reservation> locked,
      Map<String, Buyer> buyers,
      Slots slots) {
    this.transaction = transaction;
    this.slots = slots;
    this.buyers = buyers;
    long slot = slots.running();
    reservations = new HashMap<>(locked);
    Set<String> products = new HashSet<>();
    Set<Quotas.Purchase> purchases = new HashSet<>();
    List<Attempt> keys = new ArrayList<>();
    for (Order order : orders) {
      Buyer buyer = buyer(order);
      for (Line line : linesAtStake(order, locked)) {
        products.add(line.productId());
        line.sale().map(buyer::in).ifPresent(purchases::add);
      }
      for (Wanted wanted : order.cart()) {
        products.add(wanted.productId());
        if (wanted.item().deal()) {
          purchases.add(buyer.in(new Sale(slot, wanted.productId())));
        }
      }
      if (order instanceof Order.Create create) {
        keys.add(create.attempt());
      }
    }
    shelves = new Shelves(transaction, products);
    quotas = new Quotas(transaction, purchases);
    attempts = new Attempts(transaction, keys);
    till = new Till(shelves, quotas, slot);
  }

  static Uni<List<Outcome<Reservation>>> run(
      Transaction transaction, List<Order> orders, Slots slots) {
    Set<String> ids =
        orders.stream()
            .flatMap(
                order ->
                    order instanceof Order.Amend amend ? Stream.of(amend.id()) : Stream.empty())
            .collect(Collectors.toSet());
    return slots
        .know(transaction)
        .chain(() -> ReservationTable.lock(transaction, ids))
        .chain(
            locked ->
                ErasedBuyers.buyers(transaction, locked.values())
                    .map(buyers -> new Ledger(transaction, orders, locked, buyers, slots)))
        .call(transaction::flush)
        .call(Ledger::readReplayed)
        .map(ledger -> ledger.decideAll(orders));
  }

  /** Paying in time moves no units, and so need not queue for the rows of a sale. */
  private static List<Line> linesAtStake(Order order, Map<String, Reservation> locked) {
    Reservation reservation = order instanceof Order.Amend amend ? locked.get(amend.id()) : null;
    boolean payment = order instanceof Order.Move move && move.to() == Status.CONFIRMED;
    return reservation == null || (payment && reservation.status().isLive())
        ? List.of()
        : reservation.lines();
  }

  private Buyer buyer(Order order) {
    return order instanceof Order.Amend amend
        ? buyers.getOrDefault(amend.id(), Buyer.of(null))
        : Buyer.of(((Order.Create) order).userId());
  }

  private Uni<?> readReplayed() {
    return ReservationTable.find(transaction, attempts.earlierResults())
        .invoke(found -> found.forEach(reservations::putIfAbsent));
  }

  private List<Outcome<Reservation>> decideAll(List<Order> orders) {
    long now = transaction.now();
    List<Outcome<Reservation>> outcomes =
        orders.stream().map(order -> Outcome.of(Problem.class, () -> decide(order, now))).toList();
    List<Commit.Change> changes = new ArrayList<>(shelves.save(transaction));
    changes.addAll(quotas.save(transaction));
    // A replay or a refusal rests on earlier writes, of which these changes say nothing.
    if (written.size() == orders.size()) {
      transaction.foresee(Commit.encode(changes));
    }
    attempts.save(transaction);
    ReservationTable.save(transaction, written);
    return outcomes;
  }

  private Reservation decide(Order order, long now) {
    if (order instanceof Order.Create create) {
      return create(create, now);
    }
    Order.Amend amend = (Order.Amend) order;
    Reservation reservation = existing(amend.id());
    amend.conditions().check(reservation::encode);
    return amend instanceof Order.Change change
        ? change(reservation, change, now)
        : move(reservation, buyer(amend), ((Order.Move) amend).to(), now);
  }

  private Reservation create(Order.Create order, long now) {
    String earlier = attempts.earlierResult(order.attempt());
    if (earlier != null) {
      return existing(earlier);
    }
    List<Line> lines = till.grant(buyer(order), List.of(), order.cart());
    String id = ReservationTable.newId(now, lines.size());
    attempts.record(order.attempt(), id);
    return hold(
        buyer(order),
        new Reservation(id, order.userId(), Status.HELD, now + order.holdSeconds() * 1000, lines));
  }

  private Reservation change(Reservation reservation, Order.Change order, long now) {
    if (reservation.status() != Status.HELD) {
      throw wrongStatus(reservation, "changed");
    }
    List<Line> lines =
        order.cart().isEmpty()
            ? reservation.lines()
            : till.grant(buyer(order), reservation.lines(), order.cart());
    long expiresAt =
        order.holdSeconds() == null ? reservation.expiresAt() : now + order.holdSeconds() * 1000;
    return hold(
        buyer(order),
        new Reservation(reservation.id(), reservation.userId(), Status.HELD, expiresAt, lines));
  }

  private Reservation move(Reservation reservation, Buyer buyer, Status to, long now) {
    Status from = reservation.status();
    // Expiry finds its candidates without a lock, so one may since have been paid or prolonged.
    if (from == to
        || (to == Status.EXPIRED && (from != Status.HELD || reservation.expiresAt() > now))) {
      return reservation;
    }
    if (!from.leadsTo(to)) {
      throw wrongStatus(reservation, to.label());
    }
    if (from == Status.EXPIRED
        && to.isLive()
        && now - reservation.expiresAt() > LATE_PAYMENT.toMillis()) {
      throw Problem.conflict(
          "wrong-status",
          "The reservation expired more than " + LATE_PAYMENT.toDays() + " days ago.");
    }
    if (to == Status.FULFILLED) {
      till.ship(reservation.lines());
    } else if (from.isLive() != to.isLive()) {
      till.move(
          buyer,
          from.isLive() ? reservation.lines() : List.of(),
          to.isLive() ? reservation.lines() : List.of());
    }
    return write(reservation.with(to));
  }

  private Reservation existing(String id) {
    Reservation reservation = reservations.get(id);
    if (reservation == null) {
      throw Problem.notFound();
    }
    return reservation;
  }

  private Reservation hold(Buyer buyer, Reservation held) {
    for (Sale sale : held.sales()) {
      quotas.keep(
          buyer.in(sale),
          Math.max(slots.next(sale.slot()) * 1000, held.expiresAt()) + COUNT_KEPT.toMillis());
    }
    return write(held);
  }

  private Reservation write(Reservation reservation) {
    reservations.put(reservation.id(), reservation);
    written.add(reservation);
    return reservation;
  }

  private static Problem wrongStatus(Reservation reservation, String action) {
    return Problem.conflict(
        "wrong-status",
        "A reservation that is " + reservation.status().label() + " cannot be " + action + ".");
  }
}
