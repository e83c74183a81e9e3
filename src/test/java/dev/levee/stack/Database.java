package dev.levee.stack;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One schema, as an administrator with plain SQL sees it. Each call has a connection to itself. */
public final class Database {
  public static final String PASSWORD = "mysql-test-password";

  private final MySqlServer server;
  private final String name;

  Database(MySqlServer server) {
    this(server, Machine.uniqueName("levee"));
  }

  private Database(MySqlServer server, String name) {
    this.server = server;
    this.name = name;
    Unchecked.run(
        () -> {
          try (Connection root = server.connectAsRoot("")) {
            root.createStatement()
                .execute(
                    """
                    CREATE DATABASE %1$s;
                    CREATE USER %1$s IDENTIFIED BY '%2$s';
                    GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, INDEX, REFERENCES, TRIGGER,
                      CREATE ROUTINE, EXECUTE ON %1$s.* TO %1$s
                    """
                        .formatted(name, PASSWORD));
          }
        });
  }

  public MySqlServer server() {
    return server;
  }

  /** The name of the schema and of Levee's account. */
  public String name() {
    return name;
  }

  /** The settings of a pod that reaches this schema at a port: the server's, or a proxy's. */
  public Map<String, String> settings(int port) {
    return Map.of(
        "LEVEE_MYSQL_URL", "mysql://%s:%d/%s".formatted(Machine.LOOPBACK, port, name),
        "LEVEE_MYSQL_USER", name,
        "LEVEE_MYSQL_PASSWORD", PASSWORD);
  }

  /** A connection as root, for transactions. The caller closes it. */
  public Connection connect() {
    return Unchecked.get(() -> server.connectAsRoot(name));
  }

  /** Runs and commits one or more statements, and returns the rows that the first one matched. */
  public int execute(String sql, Object... values) {
    return withStatement(
        sql,
        values,
        statement -> {
          statement.execute();
          return statement.getUpdateCount();
        });
  }

  /** Every row of a query, each column as text. */
  public List<List<String>> rows(String sql, Object... values) {
    return withStatement(
        sql,
        values,
        statement -> {
          List<List<String>> rows = new ArrayList<>();
          ResultSet result = statement.executeQuery();
          while (result.next()) {
            List<String> row = new ArrayList<>();
            for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
              row.add(result.getString(column));
            }
            rows.add(row);
          }
          return rows;
        });
  }

  /** The first column of a query. */
  public List<String> column(String sql, Object... values) {
    return rows(sql, values).stream().map(row -> row.get(0)).toList();
  }

  /** The one number that a query gives. */
  public long number(String sql, Object... values) {
    return Long.parseLong(column(sql, values).get(0));
  }

  /** Records what Levee sends to this schema, until closed. One at a time on each server. */
  public QueryLog queryLog() {
    return new QueryLog(this);
  }

  /** Runs {@code mysqldump}, with further options such as {@code --skip-triggers}. */
  public Path dump(String... options) {
    Path file = Machine.folder("dump").resolve("dump.sql");
    List<String> command = client("mysqldump");
    command.addAll(List.of("--single-transaction", "--result-file=" + file));
    command.addAll(List.of(options));
    command.add(name);
    Machine.run(command.toArray(String[]::new));
    return file;
  }

  /** The same schema, data and account on another server, as on a replica that is promoted. */
  public Database copyTo(MySqlServer other) {
    Database copy = new Database(other, name);
    copy.restore(dump("--routines"));
    return copy;
  }

  /** Loads a dump over the present tables. */
  public void restore(Path dump) {
    List<String> command = client("mysql");
    command.add(name);
    Unchecked.run(
        () -> {
          Path output = dump.resolveSibling("restore.log");
          Process mysql =
              new ProcessBuilder(command)
                  .redirectInput(dump.toFile())
                  .redirectErrorStream(true)
                  .redirectOutput(output.toFile())
                  .start();
          if (mysql.waitFor() != 0) {
            throw new IllegalStateException("The restore failed: " + Files.readString(output));
          }
        });
  }

  private List<String> client(String program) {
    return new ArrayList<>(
        List.of(
            Machine.tool(program),
            "--no-defaults",
            "--host=" + Machine.LOOPBACK,
            "--port=" + server.port(),
            "--user=root"));
  }

  private interface Work<T> {
    T on(PreparedStatement statement) throws Exception;
  }

  private <T> T withStatement(String sql, Object[] values, Work<T> work) {
    return Unchecked.get(
        () -> {
          try (Connection connection = connect();
              PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
              statement.setObject(i + 1, values[i]);
            }
            return work.on(statement);
          }
        });
  }
}
