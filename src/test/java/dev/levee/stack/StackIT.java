package dev.levee.stack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The instruments themselves: a count or a fault that did nothing would let any test pass. */
class StackIT {
  private final Database database = MySqlServer.shared().newDatabase();

  @Test
  void theQueryLogCountsPacketsOfOneLaneAndOneSchema() throws SQLException {
    try (Connection levee = connect(database.server().port());
        QueryLog log = database.queryLog()) {
      levee.createStatement().execute("/* levee:loads */ DO 1; SELECT 'wanted'");
      levee.createStatement().execute("/* levee:audit */ SELECT 'wanted'");
      database.execute("/* levee:loads */ SELECT 'wanted'");

      assertThat(log.packets("loads")).containsExactly("/* levee:loads */ DO 1; SELECT 'wanted'");
    }
  }

  @Test
  void theProxyHoldsDelaysAndCuts() throws SQLException {
    database.execute("CREATE TABLE marks (n INT)");
    try (Proxy proxy = new Proxy(database.server().port());
        Connection levee = connect(proxy.port())) {
      Proxy.Gate gate = proxy.hold("marks");
      CompletableFuture<Void> insert = send(levee, "INSERT INTO marks VALUES (1)");
      gate.awaitAnswer();
      assertThat(database.number("SELECT COUNT(*) FROM marks")).isOne();
      assertThat(insert).isNotDone();
      gate.release();
      insert.join();

      proxy.silence();
      insert = send(levee, "INSERT INTO marks VALUES (2)");
      Unchecked.sleep(Duration.ofMillis(100));
      assertThat(database.number("SELECT COUNT(*) FROM marks")).isOne();
      proxy.mend();
      insert.join();

      proxy.delay(Duration.ofMillis(100));
      long began = System.nanoTime();
      send(levee, "DO 1").join();
      assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofMillis(90));

      proxy.refuse();
      assertThatThrownBy(() -> connect(proxy.port())).isInstanceOf(SQLException.class);
      assertThat(levee.isValid(1)).isFalse();
    }
  }

  private static CompletableFuture<Void> send(Connection connection, String sql) {
    return CompletableFuture.runAsync(
        () -> Unchecked.run(() -> connection.createStatement().execute(sql)));
  }

  private Connection connect(int port) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:mariadb://%s:%d/%s?allowMultiQueries=true&allowPublicKeyRetrieval=true"
            .formatted(Machine.LOOPBACK, port, database.name()),
        database.name(),
        Database.PASSWORD);
  }
}
