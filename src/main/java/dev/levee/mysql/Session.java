package dev.levee.mysql;

import com.google.common.collect.Lists;
import dev.levee.base.Loop;
import dev.levee.base.Unavailable;
import io.micrometer.core.instrument.Counter;
import io.netty.channel.ChannelHandlerContext;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.mysqlclient.MySQLException;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.SqlConnection;
import io.vertx.sqlclient.impl.SocketConnectionBase;
import io.vertx.sqlclient.impl.SqlConnectionInternal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * One connection to MySQL. It keeps a transaction's settings for a moment afterwards, which saves
 * the next one a statement.
 */
final class Session {
  /**
   * MySQL hangs up on a pod that freezes in a transaction, which frees its locks. The triggers
   * gather the transaction's changes in the variable, for the commit to number.
   */
  private static final String ENTER =
      "SET SESSION wait_timeout = 2, autocommit = 0, @levee_own = ''";

  private static final String LEAVE =
      "ROLLBACK; SET SESSION wait_timeout = DEFAULT, autocommit = 1, @levee_own = NULL";
  private static final Duration LINGER = Duration.ofMillis(50);

  /** A pod that was paused for longer cannot count on MySQL not having hung up. */
  private static final Duration LONGEST_LINGER = Duration.ofSeconds(1);

  /** A firewall may have forgotten a connection that has been idle for longer. */
  private static final Duration LONGEST_IDLE = Duration.ofSeconds(60);

  private final Loop loop;
  private final SqlConnection connection;
  private final String tag;
  private final Counter sent;
  private final Primary primary;
  private final long movesAtOpening;

  private boolean open = true;
  private long lastUsed;
  private boolean entered;
  private Runnable cancelLeaving = () -> {};

  @SuppressWarnings("FutureReturnValueIgnored")
  Session(
      Loop loop,
      SqlConnection connection,
      String lane,
      Counter sent,
      Primary primary,
      Runnable onClose) {
    this.primary = primary;
    movesAtOpening = primary.moves();
    this.loop = loop;
    this.sent = sent;
    this.connection = connection;
    this.tag = "/* levee:" + lane + " */ ";
    connection.exceptionHandler(ignored -> abort());
    socket()
        .channel()
        .closeFuture()
        .addListener(
            closed -> {
              open = false;
              onClose.run();
            });
  }

  /** The rows of each statement that gives rows. */
  Uni<List<List<Row>>> send(Sql statements) {
    return entered ? rollBack().chain(() -> send(statements)) : query(statements.text(), false);
  }

  /** As {@link #send}, but nothing is committed until a statement says so. */
  Uni<List<List<Row>>> sendInTransaction(Sql statements) {
    return query(entered ? statements.text() : ENTER + ";\n" + statements.text(), true);
  }

  /** After a commit. */
  void linger() {
    cancelLeaving =
        loop.after(
            LINGER,
            () -> {
              if (isUsable()) {
                loop.background(this::rollBack);
              } else {
                abort();
              }
            });
  }

  /** Never fails: closing the connection rolls back too. */
  Uni<Void> rollBack() {
    return query(LEAVE, false)
        .replaceWithVoid()
        .onFailure()
        .invoke(this::abort)
        .onFailure()
        .recoverWithNull();
  }

  private Uni<List<List<Row>>> query(String statements, boolean inTransaction) {
    cancelLeaving.run();
    entered = inTransaction;
    lastUsed = System.nanoTime();
    if (!open) {
      return Uni.createFrom().failure(new Unavailable("The connection to MySQL was lost."));
    }
    sent.increment();
    return UniHelper.toUni(connection.query(tag + statements).execute())
        .map(Session::results)
        .onFailure()
        .transform(
            failure -> {
              Unavailable reason = translate(failure);
              // A new connection may find the new primary under the same name.
              if (!(reason instanceof MysqlError error) || error.isNotPrimary()) {
                abort();
              }
              return reason instanceof MysqlError error && error.isFault()
                  ? new SqlFault(error)
                  : reason;
            });
  }

  static Unavailable translate(Throwable failure) {
    return failure instanceof MySQLException refusal
        ? new MysqlError(refusal)
        : new Unavailable("MySQL cannot be reached.");
  }

  boolean isUsable() {
    return open
        && movesAtOpening == primary.moves()
        && System.nanoTime() - lastUsed < (entered ? LONGEST_LINGER : LONGEST_IDLE).toNanos();
  }

  /** Says goodbye first, which spares MySQL's log a warning. Only for a connection that is idle. */
  void close() {
    open = false;
    connection.close();
  }

  /** Closes the socket. The client's own close would wait behind a query that hangs. */
  @SuppressWarnings("FutureReturnValueIgnored")
  void abort() {
    open = false;

    socket().close();
  }

  private ChannelHandlerContext socket() {
    return ((SocketConnectionBase) ((SqlConnectionInternal) connection).unwrap())
        .socket()
        .channelHandlerContext();
  }

  /** The client gives a statement without rows the very column list of the last one with rows. */
  @SuppressWarnings("ReferenceEquality")
  private static List<List<Row>> results(RowSet<Row> first) {
    List<List<Row>> results = new ArrayList<>();
    List<String> columns = null;
    for (RowSet<Row> set = first; set != null; set = set.next()) {
      if (set.columnsNames() != columns) {
        columns = set.columnsNames();
        results.add(Lists.newArrayList(set));
      }
    }
    return results;
  }
}
