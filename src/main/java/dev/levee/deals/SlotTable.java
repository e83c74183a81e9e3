package dev.levee.deals;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.levee.base.Body;
import dev.levee.documents.Table;
import dev.levee.http.Fields;
import dev.levee.http.Json;
import dev.levee.mysql.Source;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Line-ups as JSON and as rows. Sales are kept apart, so that editing a running slot keeps them.
 */
final class SlotTable implements Table<SlotTable.Lineup> {
  /** A slot's offers, in the order of its pages. */
  record Lineup(long slot, List<Offer> offers) {}

  /** Whether an item is hidden although it applies, or the other way round. */
  static final Sql IS_MISMARKED = Sql.of("absent = ?", Offer.applies("deal_items"));

  private static final int MOST_ITEMS = 20_000;

  private final Slots slots;

  SlotTable(Slots slots) {
    this.slots = slots;
  }

  /** Empty for a slot that has been neither set nor drawn. */
  static Uni<Optional<Lineup>> find(Source source, long slot) {
    // One statement, so that an edit is seen whole or not at all.
    return source
        .select(
            Sql.of(
                "SELECT "
                    + Offer.COLUMNS
                    + " FROM deal_slots s LEFT JOIN deal_items i ON i.starts_at = s.starts_at AND NOT absent WHERE s.starts_at = ? ORDER BY place",
                slot))
        .map(
            rows ->
                rows.isEmpty()
                    ? Optional.empty()
                    : Optional.of(
                        new Lineup(
                            slot,
                            rows.stream()
                                .filter(row -> row.getString(0) != null)
                                .map(Offer::read)
                                .toList())));
  }

  static Uni<List<Offer>> offers(Source source, long slot) {
    return find(source, slot).map(lineup -> lineup.map(Lineup::offers).orElse(List.of()));
  }

  static void addItems(Transaction transaction, long slot, int firstPlace, List<Offer> offers) {
    List<Sql> rows = new ArrayList<>();
    offers.forEach(offer -> rows.add(Sql.row(slot, firstPlace + rows.size(), offer.values())));
    transaction.queueFor(
        rows, "INSERT INTO deal_items (starts_at, place, " + Offer.COLUMNS + ") VALUES ?");
  }

  /** Takes the products out of the slots that meet the condition. */
  static void removeItems(Transaction transaction, Sql whichSlots, Collection<String> productIds) {
    touch(transaction, whichSlots, productIds);
    transaction.queue(
        Sql.of(
            "DELETE deal_items FROM deal_slots STRAIGHT_JOIN deal_items USING (starts_at) WHERE ? AND product_id IN (?)",
            whichSlots,
            productIds));
  }

  /** Hides the products' items while they do not apply, and shows them again once they do. */
  static void markAbsent(Transaction transaction, Sql whichSlots, Collection<String> productIds) {
    // With a join, MySQL would lock the products, and wait for a reload that is under way.
    transaction.queueUnforeseen(
        Sql.of(
            "UPDATE deal_items SET absent = NOT absent WHERE ? AND product_id IN (?) AND ?",
            whichSlots,
            productIds,
            IS_MISMARKED));
  }

  /**
   * Locks the slots that meet the condition and offer any of the products, and marks them as
   * changed.
   */
  static void touch(Transaction transaction, Sql whichSlots, Collection<String> productIds) {
    transaction.queue(
        Sql.of(
            """
        UPDATE deal_slots s SET version = version + 1
         WHERE ? AND EXISTS (SELECT 1 FROM deal_items i WHERE i.starts_at = s.starts_at AND product_id IN (?))""",
            whichSlots,
            productIds));
  }

  @Override
  public String id(Lineup lineup) {
    return Long.toString(lineup.slot());
  }

  @Override
  public Lineup parse(@Nullable String id, JsonNode json) {
    long slot = Long.parseLong(requireNonNull(id));
    // The times are taken, and ignored, so that what was read can be sent back.
    Fields fields = Fields.of(json, "startsAt", "endsAt", "items");
    Map<String, Offer> offers = new LinkedHashMap<>();
    for (Fields item : fields.objects("items", 0, MOST_ITEMS, Offer.FIELDS)) {
      Offer offer = Offer.parse(null, item);
      if (offers.put(offer.productId(), offer) != null) {
        throw item.invalid("productId", "is in the slot twice");
      }
    }
    return new Lineup(slot, List.copyOf(offers.values()));
  }

  @Override
  public Body encode(Lineup lineup) {
    ObjectNode json =
        Json.object()
            .put("startsAt", Slots.text(lineup.slot()))
            .put("endsAt", Slots.text(slots.next(lineup.slot())));
    json.putArray("items").addAll(Lists.transform(lineup.offers(), Offer::json));
    return Json.encode(json);
  }

  /** A line-up has a transaction to itself. */
  @Override
  public Uni<Map<String, Lineup>> lock(Transaction transaction, Set<String> ids) {
    String id = ids.iterator().next();
    long slot = Long.parseLong(id);
    return transaction
        .select(transaction.locking(Sql.of("SELECT 1 FROM deal_slots WHERE starts_at = ?", slot)))
        .chain(
            locked ->
                locked.isEmpty()
                    ? Uni.createFrom().item(Map.of())
                    : find(transaction, slot).map(lineup -> Map.of(id, lineup.orElseThrow())));
  }

  @Override
  public Uni<List<Lineup>> complete(Transaction transaction, List<Lineup> lineups) {
    return lineups.isEmpty()
        ? Uni.createFrom().item(lineups)
        : Offer.complete(transaction, lineups.get(0).offers(), place -> "items[" + place + "].")
            .map(offers -> List.of(new Lineup(lineups.get(0).slot(), offers)));
  }

  @Override
  public Uni<Void> save(Transaction transaction, List<Lineup> created, List<Lineup> replaced) {
    for (Lineup lineup : Iterables.concat(created, replaced)) {
      transaction.queue(
          Sql.of(
              created.isEmpty()
                  ? "UPDATE deal_slots SET drawn_at = NULL WHERE starts_at = ?"
                  : "INSERT INTO deal_slots (starts_at) VALUES (?)",
              lineup.slot()));
      transaction.queue(Sql.of("DELETE FROM deal_items WHERE starts_at = ?", lineup.slot()));
      addItems(transaction, lineup.slot(), 0, lineup.offers());
    }
    return Uni.createFrom().voidItem();
  }

  @Override
  public Uni<Void> delete(Transaction transaction, String id) {
    long slot = Long.parseLong(id);
    transaction.queue(
        Sql.of(
            "DELETE FROM deal_slots WHERE starts_at = ?; DELETE FROM deal_items WHERE starts_at = ?",
            slot,
            slot));
    return Uni.createFrom().voidItem();
  }
}
