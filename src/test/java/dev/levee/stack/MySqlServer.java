package dev.levee.stack;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A small MySQL. Its commits survive a kill of the process, though not of the machine. */
public final class MySqlServer extends Child {
  private static MySqlServer shared;

  private final Path folder = Machine.folder("mysql");
  private final int port = Machine.freePort();
  private final List<String> options;

  /** Starts a server of the caller's own, with further {@code mysqld} options. */
  public MySqlServer(String... options) {
    super("mysql");
    this.options = new ArrayList<>(List.of(options));
    Machine.run(mysqld(List.of("--initialize-insecure")).toArray(String[]::new));
    start();
  }

  /** The server of this JVM, for tests that do it no harm. */
  public static synchronized MySqlServer shared() {
    if (shared == null) {
      shared = new MySqlServer();
    }
    return shared;
  }

  public int port() {
    return port;
  }

  public void restartWith(String option) {
    stop();
    options.add(option);
    start();
  }

  /** An empty schema, with an account of its own that has the least privileges that Levee needs. */
  public Database newDatabase() {
    return new Database(this);
  }

  /**
   * As on a primary that is cut off from its group: it answers and is writable, but commits hang.
   */
  public void blockCommits() {
    asRoot("SET GLOBAL rpl_semi_sync_source_enabled = ON");
  }

  public void releaseCommits() {
    asRoot("SET GLOBAL rpl_semi_sync_source_enabled = OFF");
  }

  private void asRoot(String sql) {
    Unchecked.run(
        () -> {
          try (Connection root = connectAsRoot("")) {
            root.createStatement().execute(sql);
          }
        });
  }

  Connection connectAsRoot(String schema) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:mariadb://%s:%d/%s?user=root&allowMultiQueries=true&allowPublicKeyRetrieval=true&socketTimeout=300000"
            .formatted(Machine.LOOPBACK, port, schema));
  }

  @Override
  ProcessBuilder command() {
    List<String> command =
        mysqld(
            List.of(
                "--port=" + port,
                "--bind-address=" + Machine.LOOPBACK,
                "--socket=" + folder.resolve("socket"),
                "--mysqlx=OFF",
                "--max-connections=1000",
                "--plugin-load-add=semisync_source.so",
                "--rpl-semi-sync-source-timeout=600000",
                "--log-bin-trust-function-creators=1",
                // The general log then has one row for each packet, as it was sent.
                "--log-raw",
                "--log-output=TABLE"));
    command.addAll(options);
    return new ProcessBuilder(command);
  }

  @Override
  boolean answers() throws SQLException {
    try (Connection connection = connectAsRoot("")) {
      return connection.isValid(1);
    }
  }

  private List<String> mysqld(List<String> more) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Machine.tool("mysqld"),
                "--no-defaults",
                "--datadir=" + folder.resolve("data"),
                "--performance-schema=OFF",
                "--innodb-flush-log-at-trx-commit=2",
                "--innodb-flush-method=fsync",
                "--innodb-doublewrite=OFF",
                "--innodb-use-native-aio=OFF",
                "--innodb-log-writer-threads=OFF",
                "--sync-binlog=0"));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--user=root");
    }
    command.addAll(more);
    return command;
  }
}
