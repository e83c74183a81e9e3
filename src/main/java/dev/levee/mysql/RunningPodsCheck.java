package dev.levee.mysql;

import dev.levee.base.Fatal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.MigrationInfo;
import org.flywaydb.core.api.callback.BaseCallback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;

/** Refuses to migrate under running pods that could not work on the new schema. */
final class RunningPodsCheck extends BaseCallback {
  /** The migrations that the pods of the release before must be stopped for. */
  private static final Set<String> NEED_A_STOP = Set.of("3");

  @Override
  public boolean supports(Event event, Context context) {
    return event == Event.BEFORE_EACH_MIGRATE;
  }

  @Override
  public void handle(Event event, Context context) {
    MigrationInfo next = context.getMigrationInfo();
    if (NEED_A_STOP.contains(String.valueOf(next.getVersion()))
        && arePodsRunning(context.getConnection())) {
      throw Fatal.stop(
          "pods of an earlier release are using the database, and cannot run beside this one. Stop them all first.");
    }
  }

  private static boolean arePodsRunning(Connection connection) {
    try (Statement statement = connection.createStatement();
        ResultSet live =
            statement.executeQuery(
                "SELECT 1 FROM members WHERE seen > NOW(3) - INTERVAL 3 SECOND")) {
      return live.next();
    } catch (SQLException failure) {
      throw new FlywayException(failure);
    }
  }
}
