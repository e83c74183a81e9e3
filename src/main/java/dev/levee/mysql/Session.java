package dev.levee.mysql;

import com.google.common.collect.Lists;
import dev.levee.base.Unavailable;
import io.micrometer.core.instrument.Counter;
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

/** One connection to MySQL. */
final class Session {
  private final SqlConnection connection;
  private final String tag;
  private final Counter sent;
  private boolean open = true;
  private long lastUsed;

  Session(SqlConnection connection, String lane, Counter sent) {
    this.sent = sent;
    this.connection = connection;
    this.tag = "/* levee:" + lane + " */ ";
    connection.closeHandler(ignored -> open = false).exceptionHandler(ignored -> abort());
  }

  /** The rows of each statement that gives rows. */
  Uni<List<List<Row>>> send(Sql statements) {
    lastUsed = System.nanoTime();
    if (!open) {
      return Uni.createFrom().failure(new Unavailable("The connection to MySQL was lost."));
    }
    sent.increment();
    return UniHelper.toUni(connection.query(tag + statements.text()).execute())
        .map(Session::results)
        .onFailure()
        .transform(
            failure -> {
              Unavailable reason = translate(failure);
              // A new connection may find the new primary under the same name.
              if (!(reason instanceof MysqlError error) || error.isReadOnly()) {
                abort();
              }
              return reason;
            });
  }

  static Unavailable translate(Throwable failure) {
    return failure instanceof MySQLException refusal
        ? new MysqlError(refusal)
        : new Unavailable("MySQL cannot be reached.");
  }

  boolean isOpen() {
    return open;
  }

  Duration idleTime() {
    return Duration.ofNanos(System.nanoTime() - lastUsed);
  }

  /** Closes the socket. The client's own close would wait behind a query that hangs. */
  @SuppressWarnings("FutureReturnValueIgnored")
  void abort() {
    open = false;

    ((SocketConnectionBase) ((SqlConnectionInternal) connection).unwrap())
        .socket()
        .channelHandlerContext()
        .close();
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
