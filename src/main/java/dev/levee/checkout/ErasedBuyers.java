package dev.levee.checkout;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.HashCode;
import dev.levee.deals.Buyer;
import dev.levee.deals.Sale;
import dev.levee.mysql.Lane;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Remembers which counts an erased user's open reservations are in, so that cancelling one still
 * gives its deal units back. That is forgotten with the count.
 */
final class ErasedBuyers {
  private ErasedBuyers() {}

  /** Takes the user out of all reservations. */
  static Uni<Void> erase(Transaction transaction, String userId) {
    return ReservationTable.lockLiveDeals(transaction, userId)
        .invoke(
            open -> {
              List<Sql> rows = new ArrayList<>();
              for (Reservation reservation : open) {
                reservation
                    .sales()
                    .forEach(
                        sale ->
                            rows.add(
                                Sql.row(
                                    reservation.id(),
                                    sale.slot(),
                                    sale.productId(),
                                    Buyer.of(userId).in(sale).buyer())));
              }
              transaction.queueFor(rows, "INSERT IGNORE INTO erased_buyers VALUES ?");
              ReservationTable.erase(transaction, userId);
            })
        .replaceWithVoid();
  }

  /** The buyer of each reservation, by its id. They must be locked. */
  static Uni<Map<String, Buyer>> buyers(
      Transaction transaction, Collection<Reservation> reservations) {
    Map<String, Buyer> buyers = new HashMap<>();
    Map<String, Map<Sale, HashCode>> nameless = new HashMap<>();
    for (Reservation reservation : reservations) {
      Map<Sale, HashCode> remembered = new HashMap<>();
      buyers.put(reservation.id(), new Buyer(reservation.userId(), remembered));
      if (reservation.userId() == null && !reservation.sales().isEmpty()) {
        nameless.put(reservation.id(), remembered);
      }
    }
    if (!nameless.isEmpty()) {
      transaction.queueRead(
          Sql.of(
              "SELECT reservation_id, starts_at, product_id, buyer FROM erased_buyers WHERE reservation_id IN (?)",
              nameless.keySet()),
          row ->
              requireNonNull(nameless.get(row.getString(0)))
                  .put(
                      new Sale(row.getLong(1), row.getString(2)),
                      HashCode.fromBytes(row.getBuffer(3).getBytes())));
    }
    return transaction.flush().replaceWith(buyers);
  }

  /** Deletes some rows whose counts have gone, and answers whether there are more. */
  static Uni<Boolean> purgeStep(Lane lane) {
    return lane.deleteSome(
        Sql.of(
            "erased_buyers WHERE NOT EXISTS (SELECT 1 FROM deal_purchases p WHERE p.buyer = erased_buyers.buyer)"));
  }
}
