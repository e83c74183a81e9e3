package dev.levee.deals;

import dev.levee.base.ServerClock;
import dev.levee.changes.Writes;
import dev.levee.mysql.Source;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.List;

/**
 * Fills a slot that nobody has set with the candidates whose turn it is. A slot that came out short
 * takes more until a minute after it was drawn or until it starts, so that a pool which is loaded
 * one candidate at a time does not leave the first alone for two hours.
 */
final class Draw {
  private record Opening(int places, int firstPlace) {}

  private static final Duration SETTLING = Duration.ofMinutes(1);

  /**
   * So that an edit of a candidate comes wholly before the draw, or finds the item and changes it
   * too.
   */
  private static final Sql LOCKING = Sql.of("FOR UPDATE OF c");

  private final Source source;
  private final Writes writes;
  private final ServerClock clock;
  private final int perSlot;

  Draw(Source source, Writes writes, ServerClock clock, int perSlot) {
    this.source = source;
    this.writes = writes;
    this.clock = clock;
    this.perSlot = perSlot;
  }

  /** Writes only if there is something to draw. */
  Uni<Void> fill(long slot) {
    return opening(source, slot)
        .chain(opening -> candidates(source, slot, Math.min(1, opening.places()), Sql.of("")))
        .chain(
            any ->
                any.isEmpty()
                    ? Uni.createFrom().voidItem()
                    : writes.run(transaction -> draw(transaction, slot)));
  }

  private Uni<Void> draw(Transaction transaction, long slot) {
    // Locks the slot: of the pods that get here together, all but the first then find it full.
    transaction.queue(
        Sql.of(
            "INSERT INTO deal_slots (starts_at, drawn_at) VALUES (?, ?) ON DUPLICATE KEY UPDATE version = version",
            slot,
            clock.millis()));
    return opening(transaction, slot)
        .chain(
            opening ->
                candidates(transaction, slot, opening.places(), LOCKING)
                    .invoke(
                        offers -> {
                          if (!offers.isEmpty()) {
                            SlotTable.addItems(transaction, slot, opening.firstPlace(), offers);
                            transaction.queue(
                                Sql.of(
                                    """
            SET @levee_turn = (SELECT MAX(turn) FROM deal_candidates);
            UPDATE deal_items JOIN deal_candidates USING (product_id) SET turn = @levee_turn + 1 + place
             WHERE starts_at = ? AND place >= ?""",
                                    slot,
                                    opening.firstPlace()));
                          }
                        }))
        .replaceWithVoid();
  }

  private Uni<Opening> opening(Source from, long slot) {
    long now = clock.millis();
    Sql state =
        Sql.of(
            """
        SELECT drawn_at, COUNT(IF(absent, NULL, place)), COALESCE(MAX(place) + 1, 0)
          FROM deal_slots s LEFT JOIN deal_items i ON i.starts_at = s.starts_at AND drawn_at IS NOT NULL
         WHERE s.starts_at = ? GROUP BY drawn_at""",
            slot);
    return from.select(
            state,
            row -> {
              Long drawnAt = row.getLong(0);
              int items = row.getInteger(1);
              boolean open =
                  drawnAt != null
                      && (items == 0 || now < slot * 1000 || now < drawnAt + SETTLING.toMillis());
              return new Opening(open ? Math.max(0, perSlot - items) : 0, row.getInteger(2));
            })
        .map(found -> found.isEmpty() ? new Opening(perSlot, 0) : found.get(0));
  }

  private static Uni<List<Offer>> candidates(Source from, long slot, int most, Sql locking) {
    if (most == 0) {
      return Uni.createFrom().item(List.of());
    }
    return from.select(
        Sql.of(
            """
        SELECT c.product_id, c.price, c.currency, c.quantity, c.per_user_limit
          FROM deal_candidates c
          STRAIGHT_JOIN inventory s ON s.product_id = c.product_id
          LEFT JOIN reserved_units r ON r.product_id = c.product_id
         WHERE (NOT s.tracked OR s.on_hand > COALESCE(r.units, 0)) AND ?
           AND NOT EXISTS (SELECT 1 FROM deal_items i WHERE i.starts_at = ? AND i.product_id = c.product_id)
         ORDER BY c.turn, c.product_id LIMIT ? ?""",
            Offer.applies("c"),
            slot,
            most,
            locking),
        Offer::read);
  }
}
