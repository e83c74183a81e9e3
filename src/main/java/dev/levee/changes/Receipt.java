package dev.levee.changes;

import static java.util.Objects.requireNonNull;

import dev.levee.base.Unavailable;
import dev.levee.mysql.Lane;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import io.vertx.core.json.JsonArray;
import io.vertx.sqlclient.Row;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the sequencer says after a commit.
 *
 * @param drained whether everything committed before it lies at or below the position
 * @param captured whether the server and the triggers are as they were when the epoch was drawn
 * @param own the row that the call added to the log, if the pod had applied all before it
 * @param receivedAt the monotonic time, which is no earlier than the commit
 */
public record Receipt(
    Position position,
    boolean drained,
    boolean captured,
    List<Long> members,
    @Nullable Step own,
    long receivedAt) {
  /** A row of the log, and the position that it follows. */
  record Step(Position from, Commit commit) {}

  /** Sends what the transaction has queued, and commits it through the sequencer. */
  static Uni<Receipt> commit(Transaction transaction, ChangeLog log) {
    Position applied = log.stamps().applied();
    // A pod without the lease may have slept through a restore, which only the triggers' ages show.
    Sql foreseen = log.lease().isHeld() ? transaction.foreseen() : null;
    return transaction
        .select(
            Sql.of("CALL levee_commit_v3(?, ?, ?)", transaction.proof(), applied.seq(), foreseen))
        .map(Receipt::read);
  }

  /** Numbers what others have committed. */
  static Uni<Receipt> sequence(Lane lane, ChangeLog log) {
    return lane.transaction(true, transaction -> commit(transaction, log));
  }

  /** Any other failure would be taken for a command's, and the committed work run again. */
  private static Receipt read(List<Row> rows) {
    try {
      return of(rows);
    } catch (RuntimeException unreadable) {
      throw new Unavailable("The change log cannot be read.");
    }
  }

  private static Receipt of(List<Row> rows) {
    Row head = rows.get(0);
    // Null while a restore has the row away.
    long epoch = requireNonNull(head.getLong("epoch"));
    JsonArray members =
        head.getValue("members") == null ? new JsonArray() : head.getJsonArray("members");
    return new Receipt(
        new Position(epoch, head.getLong("seq")),
        head.getBoolean("drained"),
        head.getBoolean("captured"),
        IntStream.range(0, members.size()).mapToObj(members::getLong).toList(),
        head.getValue("changed") == null
            ? null
            : new Step(new Position(epoch, head.getLong("base")), Commit.read(head)),
        System.nanoTime());
  }
}
