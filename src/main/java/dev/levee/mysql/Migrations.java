package dev.levee.mysql;

import com.google.common.base.Throwables;
import dev.levee.base.Fatal;
import dev.levee.base.Settings;
import jakarta.inject.Singleton;
import java.sql.SQLException;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.internal.exception.FlywayMigrateException;
import org.flywaydb.core.internal.exception.FlywaySqlException;
import org.mariadb.jdbc.MariaDbDataSource;

/** Brings the tables up to date at start-up. Flyway's lock lets several pods do so at once. */
@Singleton
public final class Migrations {
  private static final int ATTEMPTS = 3;

  private final Flyway packaged;
  private final Settings.Mysql mysql;

  Migrations(Flyway packaged, Settings settings) {
    this.packaged = packaged;
    this.mysql = settings.mysql;
  }

  /** Blocks. */
  public void apply() {
    try {
      MariaDbDataSource source = new MariaDbDataSource(url());
      source.setUser(mysql.user());
      source.setPassword(mysql.password());
      Flyway flyway =
          Flyway.configure()
              .configuration(packaged.getConfiguration())
              .dataSource(source)
              .initSql(Connector.SESSION)
              .callbacks(new Requirements())
              .load();
      migrate(flyway);
    } catch (SQLException | FlywayException failure) {
      throw Fatal.stop(explain(failure));
    }
  }

  private static void migrate(Flyway flyway) {
    for (int attempt = 1; ; attempt++) {
      try {
        flyway.migrate();
        return;
      } catch (FlywayException failure) {
        // Pods that start together on an empty schema race for Flyway's own table, outside its
        // lock.
        if (attempt == ATTEMPTS
            || failure instanceof FlywaySqlException
            || failure instanceof FlywayMigrateException) {
          throw failure;
        }
      }
    }
  }

  private String url() {
    String security =
        mysql.tls()
            ? "sslMode=verify-full" + mysql.ca().map(path -> "&serverSslCert=" + path).orElse("")
            : "allowPublicKeyRetrieval=true";
    return "jdbc:mariadb://%s?connectTimeout=5000&%s".formatted(mysql, security);
  }

  private String explain(Exception failure) {
    int code =
        Throwables.getCausalChain(failure).stream()
            .filter(SQLException.class::isInstance)
            .mapToInt(cause -> ((SQLException) cause).getErrorCode())
            .findFirst()
            .orElse(Integer.MIN_VALUE);
    return "MySQL at %s: %s. %s"
        .formatted(mysql, Throwables.getRootCause(failure).getMessage(), remedy(code));
  }

  /** What an operator can do about MySQL's error of this number at start-up. */
  public static String remedy(int code) {
    return switch (code) {
      case 1045 -> "Check LEVEE_MYSQL_USER and LEVEE_MYSQL_PASSWORD.";
      case 1044, 1049, 1142, 1370 ->
          "Create the database, and grant the account SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, INDEX, REFERENCES, TRIGGER, CREATE ROUTINE and EXECUTE on it.";
      case 1290 -> "Point LEVEE_MYSQL_URL at the writer endpoint.";
      case 1419 ->
          "Set log_bin_trust_function_creators=1 on the server, so that Levee can create its triggers.";
      case Integer.MIN_VALUE ->
          "Give Levee a database of its own, and see flyway_schema_history for a migration that failed.";
      default ->
          "Check that MySQL 8.4 is running at LEVEE_MYSQL_URL and, with TLS, that LEVEE_MYSQL_CA and the host name fit its certificate.";
    };
  }
}
