package dev.levee.changes;

import dev.levee.base.Loop;
import dev.levee.base.Unavailable;
import dev.levee.mysql.Database;
import dev.levee.mysql.Lane;
import dev.levee.mysql.MysqlError;
import dev.levee.mysql.Primary;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one way to change cached data: a transaction whose commit numbers its changes, then the
 * {@link Barrier}.
 */
@Singleton
public final class Writes {
  /**
   * A transaction's result, which may not be acknowledged yet.
   *
   * @param receipt null unless it was one commit
   */
  public record Committed<T>(T result, @Nullable Receipt receipt) {}

  private static final int RETRIES = 4;

  private final Loop loop;
  private final MeterRegistry meters;
  private final Lane lane;
  private final ChangeLog log;
  private final Barrier barrier;
  private final Capture capture;
  private final Primary primary;

  Writes(
      Loop loop,
      Database database,
      ChangeLog log,
      Barrier barrier,
      Capture capture,
      Primary primary,
      MeterRegistry meters) {
    this.loop = loop;
    this.meters = meters;
    this.lane = database.writes;
    this.log = log;
    this.barrier = barrier;
    this.capture = capture;
    this.primary = primary;
  }

  /** A queue whose commands share transactions. */
  public <C, R> GroupCommit<C, R> grouped(String name, Batch<C, R> batch) {
    return new GroupCommit<>(
        loop, this, batch, meters.summary("levee.commit.commands", "kind", name));
  }

  /** Runs the work in a transaction of its own, and passes the barrier. */
  public Uni<Void> run(Function<Transaction, Uni<Void>> work) {
    return commit(true, transaction -> work.apply(transaction).replaceWith(true))
        .chain(committed -> acknowledge(committed.receipt()));
  }

  /** Tells every pod of a change that the log has missed. */
  public Uni<Void> announce(Kind kind, String id) {
    return runStatement(Sql.of("CALL levee_capture_v2(?, ?, TRUE)", kind.label(), id));
  }

  /** Makes every pod drop what it has cached. */
  public Uni<Void> drawEpoch() {
    return loop.call(
        () -> runStatement(Sql.of("CALL levee_draw_epoch_v1(NULL, ?)", primary.epoch())));
  }

  /** Passes the barrier for the receipt or, without one, for all that has been committed by now. */
  public Uni<Void> acknowledge(@Nullable Receipt receipt) {
    return receipt == null ? barrier.passNow() : barrier.pass(receipt);
  }

  /** Commits the commands together or, if that fails for the fault of some, apart. Never fails. */
  public <C, R> Uni<Committed<List<Outcome<R>>>> commitAll(Batch<C, R> batch, List<C> commands) {
    return commitAll(batch, commands, true);
  }

  private <C, R> Uni<Committed<List<Outcome<R>>>> commitAll(
      Batch<C, R> batch, List<C> commands, boolean waitsForLocks) {
    return this.<List<Outcome<R>>>commit(
            waitsForLocks, transaction -> batch.run(transaction, commands))
        .onFailure()
        .recoverWithUni(
            failure -> {
              boolean locked = failure instanceof MysqlError error && error.isLocked();
              boolean outage =
                  failure instanceof Unavailable
                      && !(failure instanceof MysqlError error && error.isRefusal());
              // Once the batch has waited out a lock, its parts do not wait again.
              if (locked
                  ? commands.stream().map(batch::locks).distinct().count() > 1
                  : !outage && commands.size() > 1) {
                return commitHalves(batch, commands, waitsForLocks && !locked);
              }
              List<Outcome<R>> failed =
                  Collections.nCopies(
                      commands.size(), new Outcome.Failed<>(batch.explain(failure)));
              return Uni.createFrom().item(new Committed<>(failed, null));
            });
  }

  /** Gives no receipt: neither half's says whether the triggers recorded the other. */
  private <C, R> Uni<Committed<List<Outcome<R>>>> commitHalves(
      Batch<C, R> batch, List<C> commands, boolean waitsForLocks) {
    int half = commands.size() / 2;
    return commitAll(batch, commands.subList(0, half), waitsForLocks)
        .chain(
            first ->
                commitAll(batch, commands.subList(half, commands.size()), waitsForLocks)
                    .map(
                        second ->
                            new Committed<>(
                                Stream.concat(first.result().stream(), second.result().stream())
                                    .toList(),
                                null)));
  }

  private Uni<Void> runStatement(Sql statement) {
    return run(
        transaction -> {
          transaction.queue(statement);
          return Uni.createFrom().voidItem();
        });
  }

  private <T> Uni<Committed<T>> commit(boolean waitsForLocks, Function<Transaction, Uni<T>> work) {
    return lane.transaction(
            waitsForLocks,
            transaction ->
                work.apply(transaction)
                    .chain(
                        result ->
                            Receipt.commit(transaction, log)
                                .map(receipt -> new Committed<>(result, receipt))))
        .onFailure(failure -> failure instanceof MysqlError error && error.isLostRace())
        .retry()
        .atMost(RETRIES)
        .onFailure()
        .invoke(capture::noteFailure);
  }
}
