package dev.levee.stack;

import java.util.List;

/** Levee's packets as MySQL's general log saw them. Each starts with the name of its lane. */
public final class QueryLog implements AutoCloseable {
  private final Database database;

  QueryLog(Database database) {
    this.database = database;
    // Not by TRUNCATE, which the pods would notice.
    database.execute(
"""
CREATE TABLE mysql.empty_log LIKE mysql.general_log;
RENAME TABLE mysql.general_log TO mysql.old_log, mysql.empty_log TO mysql.general_log;
DROP TABLE mysql.old_log;
SET GLOBAL general_log = ON""");
  }

  /** The packets so far in a lane: loads, lists, writes, log, chores or audit. */
  public List<String> packets(String lane) {
    return database.column(
        """
        SELECT CONVERT(argument USING utf8mb4) FROM mysql.general_log
         WHERE command_type = 'Query' AND user_host LIKE ? AND argument LIKE ?
        """,
        "%[" + database.name() + "]%",
        "%/* levee:" + lane + " */%");
  }

  /** How many packets of a lane hold a text, such as {@code FROM products} or a quoted id. */
  public long count(String lane, String text) {
    return packets(lane).stream().filter(packet -> packet.contains(text)).count();
  }

  @Override
  public void close() {
    database.execute("SET GLOBAL general_log = OFF");
  }
}
