package dev.levee.mysql;

import com.google.common.collect.Lists;
import dev.levee.base.ServerClock;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A READ COMMITTED transaction whose statements are queued, and sent together by {@link #flush} or
 * {@link #select}: round trips are time during which row locks are held. The last call must commit.
 */
public final class Transaction implements Source {
  /** Keeps each statement far below the number of changes that the log records one by one. */
  private static final int ROWS_PER_STATEMENT = 1000;

  private final Session session;
  private final boolean waitsForLocks;
  private final List<Sql> statements = new ArrayList<>();
  private final List<Consumer<List<Row>>> readers = new ArrayList<>();
  private final Primary primary;
  private final ServerClock clock;
  private @Nullable String foreseen;
  private boolean mayBeUnforeseen;

  Transaction(Session session, boolean waitsForLocks, Primary primary, ServerClock clock) {
    this.primary = primary;
    this.clock = clock;
    this.session = session;
    this.waitsForLocks = waitsForLocks;
  }

  /** MySQL's time, in milliseconds. */
  public long now() {
    return clock.millis();
  }

  /** See {@link Primary#proof}. */
  public Sql proof() {
    return primary.proof();
  }

  /** The query as a locking read. */
  public Sql locking(Sql query) {
    return Sql.of(waitsForLocks ? "? FOR UPDATE" : "? FOR UPDATE NOWAIT", query);
  }

  public void queue(Sql statement) {
    statements.add(statement);
  }

  /**
   * Queues the statement, whose one {@code ?} stands for the values, once for each chunk of them.
   */
  public void queueFor(List<?> values, String statement) {
    Lists.partition(values, ROWS_PER_STATEMENT).forEach(chunk -> queue(Sql.of(statement, chunk)));
  }

  /** Queues a query, whose rows go to the reader during the next flush. */
  public void queueRead(Sql query, Consumer<Row> reader) {
    statements.add(query);
    readers.add(rows -> rows.forEach(reader));
  }

  public Uni<Void> flush() {
    if (readers.isEmpty()) {
      return Uni.createFrom().voidItem();
    }
    Sql packet = Sql.all(statements);
    List<Consumer<List<Row>>> waiting = List.copyOf(readers);
    statements.clear();
    readers.clear();
    return session
        .sendInTransaction(packet)
        .invoke(
            results -> {
              for (int i = 0; i < waiting.size(); i++) {
                waiting.get(i).accept(results.get(i));
              }
            })
        .replaceWithVoid();
  }

  @Override
  public Uni<List<Row>> select(Sql query) {
    List<Row> rows = new ArrayList<>();
    queueRead(query, rows::add);
    return flush().replaceWith(rows);
  }

  /**
   * Gives, as the log would hold them, all the changes that the transaction's answers rest on. A
   * commit whose triggers recorded just those need not look the triggers up, which costs as much as
   * three writes.
   */
  public void foresee(String changes) {
    foreseen = changes;
  }

  /** Queues a statement that seldom changes a row. If it does, nothing counts as foreseen. */
  public void queueUnforeseen(Sql statement) {
    queue(Sql.of("?; SET @levee_unforeseen = ROW_COUNT()", statement));
    mayBeUnforeseen = true;
  }

  public Sql foreseen() {
    return Sql.of(mayBeUnforeseen ? "IF(@levee_unforeseen, NULL, ?)" : "?", foreseen);
  }
}
