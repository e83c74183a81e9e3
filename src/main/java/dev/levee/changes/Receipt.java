package dev.levee.changes;

import dev.levee.base.Unavailable;
import dev.levee.mysql.Lane;
import dev.levee.mysql.Sql;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import java.util.List;
import java.util.Objects;

/**
 * What the sequencer says after a commit.
 *
 * @param drained whether everything committed before it lies at or below the position
 * @param captured whether the triggers are as they were when the epoch was drawn
 * @param receivedAt the monotonic time, which is no earlier than the commit
 */
public record Receipt(
    Position position, boolean drained, boolean captured, List<Long> members, long receivedAt) {
  /** The call that commits the current transaction and answers with the rows of a receipt. */
  static Sql call(Position applied) {
    return Sql.of("CALL levee_commit_v1(?, ?)", applied.epoch(), applied.seq());
  }

  /** Numbers what others have committed. */
  static Uni<Receipt> sequence(Lane lane, Position applied) {
    return lane.transaction(true, transaction -> transaction.commit(call(applied)))
        .map(Receipt::of);
  }

  static Receipt of(List<Row> rows) {
    if (rows.isEmpty()) {
      throw new Unavailable("The change log is being restored.");
    }
    Row head = rows.get(0);
    return new Receipt(
        new Position(head.getLong("epoch"), head.getLong("seq")),
        head.getBoolean("drained"),
        head.getBoolean("captured"),
        rows.stream().map(row -> row.getLong("member")).filter(Objects::nonNull).toList(),
        System.nanoTime());
  }
}
