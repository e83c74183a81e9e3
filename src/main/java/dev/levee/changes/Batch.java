package dev.levee.changes;

import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Set;

/** Commands of one sort, carried out many to a transaction. */
public interface Batch<C, R> {
  /**
   * Locks, decides each command in order, and queues the writes. It may be run again, and must then
   * start afresh. If it fails, its commands are tried apart, so that a bad one fails alone.
   */
  Uni<List<Outcome<R>>> run(Transaction transaction, List<C> commands);

  /** Names the rows that the command locks, as far as they are known beforehand. */
  Set<String> locks(C command);

  /** How much of a batch the command takes up. */
  default int weight(C command) {
    return 1;
  }

  /** The reason to give for a command that failed on its own. */
  default Throwable explain(Throwable failure) {
    return failure;
  }
}
