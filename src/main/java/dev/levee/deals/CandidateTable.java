package dev.levee.deals;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import dev.levee.base.Body;
import dev.levee.documents.RowTable;
import dev.levee.http.Fields;
import dev.levee.http.Json;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The pool that slots are drawn from. A change also reaches the slots that are drawn but have not
 * started.
 */
final class CandidateTable extends RowTable<Offer> {
  private final Slots slots;

  CandidateTable(Slots slots) {
    super("deal_candidates", "product_id", "price", "currency", "quantity", "per_user_limit");
    this.slots = slots;
    onDeletion(
        (transaction, productId) -> {
          SlotTable.removeItems(transaction, drawnAhead(), List.of(productId));
          return Uni.createFrom().voidItem();
        });
  }

  @Override
  public String id(Offer offer) {
    return offer.productId();
  }

  @Override
  public Offer parse(@Nullable String id, JsonNode json) {
    return Offer.parse(id, Fields.of(json, Offer.FIELDS));
  }

  @Override
  public Body encode(Offer offer) {
    return Json.encode(offer.json());
  }

  @Override
  public Uni<List<Offer>> complete(Transaction transaction, List<Offer> offers) {
    return Offer.complete(transaction, offers, place -> "");
  }

  @Override
  public Uni<Void> save(Transaction transaction, List<Offer> created, List<Offer> replaced) {
    return super.save(transaction, created, replaced)
        .invoke(
            () -> {
              if (!replaced.isEmpty()) {
                List<String> ids = Lists.transform(replaced, Offer::productId);
                Sql ahead = drawnAhead();
                SlotTable.touch(transaction, ahead, ids);
                transaction.queue(
                    Sql.of(
                        """
                UPDATE deal_slots JOIN deal_items i USING (starts_at) JOIN deal_candidates c USING (product_id)
                   SET i.price = c.price, i.currency = c.currency, i.quantity = c.quantity,
                       i.per_user_limit = c.per_user_limit, i.absent = FALSE
                 WHERE ? AND product_id IN (?)""",
                        ahead,
                        ids));
              }
            });
  }

  @Override
  protected Offer read(Row row) {
    return Offer.read(row);
  }

  @Override
  protected Sql row(Offer offer) {
    return Sql.row(offer.values());
  }

  private Sql drawnAhead() {
    return Sql.of("starts_at > ? AND drawn_at IS NOT NULL", slots.running());
  }
}
