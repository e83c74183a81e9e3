package dev.levee.mysql;

import com.google.common.collect.Iterables;
import dev.levee.base.Condition;
import dev.levee.base.Loop;
import dev.levee.base.ServerClock;
import dev.levee.base.Unavailable;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Promise;
import io.vertx.sqlclient.Row;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A few connections for one kind of work, so that no kind can starve another. It stands in for the
 * client's pool, which can neither abandon a query or a handshake that hangs, nor tell that the
 * next borrower would wait behind it.
 */
public final class Lane implements Source {
  private static final int MOST_WAITING = 256;
  private static final int DELETE_STEP = 1000;

  private final Loop loop;
  private final Primary primary;
  private final ServerClock clock;
  private final Supplier<Uni<Session>> connect;
  private final Duration timeLimit;
  private final Condition condition;
  private final Deque<Session> idle = new ArrayDeque<>();
  private final Set<Turn<?>> waiting = new LinkedHashSet<>();
  private int free;

  Lane(
      Loop loop,
      Primary primary,
      ServerClock clock,
      String name,
      int size,
      Duration timeLimit,
      Supplier<Uni<Session>> connect) {
    this.primary = primary;
    this.clock = clock;
    this.loop = loop;
    this.free = size;
    this.timeLimit = timeLimit;
    this.connect = connect;
    this.condition = new Condition("MySQL (" + name + ")");
  }

  /** Reads from the {@link Primary}, or not at all. */
  @Override
  public Uni<List<Row>> select(Sql query) {
    return loop.call(() -> execute(primary.guard(query)));
  }

  /** Runs the statements on whichever server, and gives the rows of the last one that has any. */
  public Uni<List<Row>> execute(Sql statements) {
    return executeAll(statements).map(results -> Iterables.getLast(results, List.of()));
  }

  /** As {@link #execute}, with the rows of each statement that gives rows. */
  public Uni<List<List<Row>>> executeAll(Sql statements) {
    return borrow(session -> session.send(statements));
  }

  /** As {@link #execute}, on a connection that is opened for it. */
  Uni<List<Row>> executeAfresh(Sql statements) {
    return loop.call(
        () -> {
          idle.forEach(Session::close);
          idle.clear();
          return execute(statements);
        });
  }

  /**
   * Deletes a bounded number of the rows, named as after {@code DELETE FROM}. Answers whether there
   * are more.
   */
  public Uni<Boolean> deleteSome(Sql rows) {
    return execute(Sql.of("DELETE FROM ? LIMIT ?; SELECT ROW_COUNT()", rows, DELETE_STEP))
        .map(count -> count.get(0).getLong(0) == DELETE_STEP);
  }

  /** The work must end by committing; if it fails, it is rolled back. */
  public <T> Uni<T> transaction(boolean waitsForLocks, Function<Transaction, Uni<T>> work) {
    return borrow(
        session -> {
          Transaction transaction = new Transaction(session, waitsForLocks, primary, clock);
          return Uni.createFrom()
              .deferred(() -> work.apply(transaction))
              .invoke(session::linger)
              .onFailure()
              .call(session::rollBack);
        });
  }

  private <T> Uni<T> borrow(Function<Session, Uni<T>> work) {
    return loop.call(
        () -> {
          if (waiting.size() >= MOST_WAITING) {
            return Uni.createFrom().failure(new Unavailable("Too much work is waiting for MySQL."));
          }
          Turn<T> turn = new Turn<>(work);
          waiting.add(turn);
          startNext();
          return UniHelper.toUni(turn.result.future());
        });
  }

  private void startNext() {
    if (free > 0 && !waiting.isEmpty()) {
      Turn<?> next = waiting.iterator().next();
      waiting.remove(next);
      free--;
      next.start();
    }
  }

  private Uni<Session> session() {
    for (Session session = idle.poll(); session != null; session = idle.poll()) {
      if (session.isUsable()) {
        return Uni.createFrom().item(session);
      }
      session.abort();
    }
    return connect.get();
  }

  /**
   * One borrower's use of a connection. Its time limit covers the wait, the handshake and the work.
   */
  private final class Turn<T> {
    private final Promise<T> result = Promise.promise();
    private final Function<Session, Uni<T>> work;
    private final Runnable cancelTimer = loop.after(timeLimit, this::expire);
    private @Nullable Session session;
    private boolean over;

    Turn(Function<Session, Uni<T>> work) {
      this.work = work;
    }

    void start() {
      session().subscribe().with(this::use, failure -> end(null, failure));
    }

    private void use(Session opened) {
      if (over) {
        opened.abort();
        return;
      }
      session = opened;
      Uni.createFrom()
          .deferred(() -> work.apply(opened))
          .subscribe()
          .with(value -> end(value, null), failure -> end(null, failure));
    }

    private void expire() {
      end(null, new Unavailable("MySQL did not answer in time."), true);
    }

    private void end(@Nullable T value, @Nullable Throwable failure) {
      end(value, failure, false);
    }

    private void end(@Nullable T value, @Nullable Throwable failure, boolean hung) {
      if (over) {
        return;
      }
      over = true;
      cancelTimer.run();
      if (session != null && hung) {
        session.abort();
      } else if (session != null) {
        idle.push(session);
      }
      if (!waiting.remove(this)) {
        free++;
        startNext();
      }
      if (failure == null) {
        condition.mended();
        result.complete(value);
      } else {
        // A start that fails says why by itself, in one line.
        if (isOutage(failure) && loop.isStarted()) {
          condition.failed(MysqlError.explain(failure));
        }
        result.fail(failure);
      }
    }
  }

  private static boolean isOutage(Throwable failure) {
    return failure instanceof MysqlError error
        ? !error.isRefusal() && !error.isLostRace() && !error.isOutOfTime()
        : failure instanceof Unavailable;
  }
}
