package dev.levee.inventory;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.HashCode;
import dev.levee.changes.Batch;
import dev.levee.changes.Outcome;
import dev.levee.documents.Attempt;
import dev.levee.documents.Attempts;
import dev.levee.documents.Constraints;
import dev.levee.http.Call;
import dev.levee.http.Conditions;
import dev.levee.http.Fields;
import dev.levee.http.Problem;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a warehouse does to the stock: counts, and adjustments. */
final class Stocktaking implements Batch<Stocktaking.Command, Counts> {
  /** A change to one product's stock. */
  sealed interface Command {
    String productId();

    Conditions conditions();
  }

  /** {@code onHand} is null to leave it as it is. */
  record Count(String productId, boolean tracked, @Nullable Long onHand, Conditions conditions)
      implements Command {
    static Count parse(@Nullable String productId, JsonNode json, Conditions conditions) {
      Fields fields = Fields.of(json, "productId", "onHand", "tracked");
      if (!fields.has("onHand") && !fields.has("tracked")) {
        throw fields.invalid("onHand", "is required, unless tracked is given");
      }
      return new Count(
          fields.id("productId", productId),
          fields.flag("tracked", true),
          fields.optionalNumber("onHand", 0, Fields.LARGEST_NUMBER),
          conditions);
    }
  }

  record Adjustment(
      String productId, long delta, @Nullable String reason, Attempt attempt, Conditions conditions)
      implements Command {
    static Adjustment parse(String productId, Call call) {
      HashCode key = Attempt.key(call, "adjustment");
      Fields fields = Fields.of(call.json(), "delta", "reason");
      long delta = fields.number("delta", -Fields.LARGEST_NUMBER, Fields.LARGEST_NUMBER);
      String reason = fields.optionalText("reason", 255);
      return new Adjustment(
          productId,
          delta,
          reason,
          new Attempt(
              key, Attempt.hash(productId + "/" + delta + "/" + Objects.toString(reason, ""))),
          call.conditions());
    }
  }

  @Override
  public Uni<List<Outcome<Counts>>> run(Transaction transaction, List<Command> commands) {
    Shelves shelves =
        new Shelves(
            transaction, commands.stream().map(Command::productId).collect(Collectors.toSet()));
    Attempts attempts =
        new Attempts(
            transaction,
            commands.stream()
                .flatMap(
                    command ->
                        command instanceof Adjustment adjustment
                            ? Stream.of(adjustment.attempt())
                            : Stream.empty())
                .toList());
    return transaction
        .flush()
        .map(
            ignored -> {
              List<Sql> journal = new ArrayList<>();
              List<Outcome<Counts>> outcomes =
                  commands.stream()
                      .map(
                          command ->
                              Outcome.of(
                                  Problem.class,
                                  () ->
                                      decide(
                                          command, shelves, attempts, journal, transaction.now())))
                      .toList();
              shelves.save(transaction);
              attempts.save(transaction);
              transaction.queueFor(
                  journal,
                  "INSERT INTO adjustments (product_id, delta, reason, created_at) VALUES ?");
              return outcomes;
            });
  }

  @Override
  public Set<String> locks(Command command) {
    return Set.of(command.productId());
  }

  @Override
  public Throwable explain(Throwable failure) {
    return Constraints.explain(failure);
  }

  private static Counts decide(
      Command command, Shelves shelves, Attempts attempts, List<Sql> journal, long now) {
    String id = command.productId();
    Counts counts = shelves.counts(id);
    if (command instanceof Adjustment adjustment
        && attempts.earlierResult(adjustment.attempt()) != null) {
      return counts;
    }
    if (shelves.price(id) == null) {
      throw new Problem(404, "not-found", "There is no product " + id + ".");
    }
    command.conditions().check(counts::encode);
    if (command instanceof Count count) {
      shelves.set(
          new Counts(
              id,
              count.tracked(),
              Objects.requireNonNullElse(count.onHand(), counts.balance()),
              counts.reserved()));
    } else if (command instanceof Adjustment adjustment) {
      shelves.set(adjusted(counts, adjustment.delta()));
      attempts.record(adjustment.attempt(), id);
      journal.add(Sql.row(id, adjustment.delta(), adjustment.reason(), now));
    }
    return shelves.counts(id);
  }

  private static Counts adjusted(Counts counts, long delta) {
    if (delta < -counts.onHand()) {
      throw Problem.conflict("negative-stock", "Only " + counts.onHand() + " are on hand.")
          .at("delta");
    }
    if (delta > Fields.LARGEST_NUMBER - counts.onHand()) {
      throw Problem.invalid("delta", "would take onHand past " + Fields.LARGEST_NUMBER);
    }
    return counts.withBalance(counts.balance() + delta);
  }
}
