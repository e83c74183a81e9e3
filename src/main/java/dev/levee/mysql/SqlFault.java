package dev.levee.mysql;

/** MySQL could not make sense of a statement, which no retry will mend. */
public final class SqlFault extends RuntimeException {
  SqlFault(MysqlError error) {
    // No stack trace: it would show the event loop, and not the statement.
    super(
        "A statement does not fit the database: " + MysqlError.explain(error), null, false, false);
  }
}
