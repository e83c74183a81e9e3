package dev.levee.mysql;

import dev.levee.base.Fatal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.callback.BaseCallback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;

/** What must hold before the schema is touched. A pod that finds otherwise does not start. */
final class Requirements extends BaseCallback {
  /** The migrations that the pods of the release before must be stopped for. */
  private static final Set<String> NEED_A_STOP = Set.of("3");

  /** A batch of writes is one packet, in which escaping can double a megabyte or two. */
  private static final int PACKET_MEGABYTES = 8;

  @Override
  public boolean supports(Event event, Context context) {
    return event == Event.BEFORE_MIGRATE || event == Event.BEFORE_EACH_MIGRATE;
  }

  @Override
  public void handle(Event event, Context context) {
    if (event == Event.BEFORE_MIGRATE) {
      refuseIf(
          context,
          "@@log_bin AND @@binlog_format = 'STATEMENT'",
          "MySQL has binlog_format=STATEMENT, which cannot log Levee's transactions. Set it to ROW.");
      refuseIf(
          context,
          "@@max_allowed_packet < " + (PACKET_MEGABYTES << 20),
          "MySQL's max_allowed_packet is too small for a batch of writes. Set it to "
              + PACKET_MEGABYTES
              + "M or more.");
    } else if (NEED_A_STOP.contains(String.valueOf(context.getMigrationInfo().getVersion()))) {
      refuseIf(
          context,
          "EXISTS (SELECT 1 FROM members WHERE seen > NOW(3) - INTERVAL 3 SECOND)",
          "pods of an earlier release are using the database, and cannot run beside this one. Stop them all first.");
    }
  }

  private static void refuseIf(Context context, String condition, String causeAndRemedy) {
    try (Statement statement = context.getConnection().createStatement();
        ResultSet holds = statement.executeQuery("SELECT 1 WHERE " + condition)) {
      if (holds.next()) {
        throw Fatal.stop(causeAndRemedy);
      }
    } catch (SQLException failure) {
      throw new FlywayException(failure);
    }
  }
}
