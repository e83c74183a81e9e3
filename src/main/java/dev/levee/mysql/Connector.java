package dev.levee.mysql;

import dev.levee.base.Loop;
import dev.levee.base.Resolver;
import dev.levee.base.Settings;
import io.micrometer.core.instrument.Counter;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.core.net.TrustOptions;
import io.vertx.mysqlclient.MySQLConnectOptions;
import io.vertx.mysqlclient.SslMode;
import io.vertx.mysqlclient.spi.MySQLDriver;
import io.vertx.sqlclient.spi.ConnectionFactory;
import jakarta.inject.Singleton;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.TrustManagerFactory;

/** Opens connections to MySQL. Confined to the {@link Loop}. */
@Singleton
final class Connector {
  /** All that Levee's statements rely on, whatever the server's defaults and init_connect say. */
  static final String SESSION =
      """
      SET NAMES utf8mb4, SESSION transaction_isolation = 'READ-COMMITTED', autocommit = 1, completion_type = NO_CHAIN,
        time_zone = '+00:00', timestamp = DEFAULT, lc_messages = 'en_US',
        sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', sql_safe_updates = 0, sql_auto_is_null = 0,
        sql_select_limit = 18446744073709551615, sql_big_selects = 1, unique_checks = 1,
        default_storage_engine = InnoDB, information_schema_stats_expiry = 0, max_execution_time = 0""";

  /** MySQL gives up by itself on work that a pod has abandoned. */
  private static final Sql SET_UP =
      Sql.of(
          SESSION
              + """
      ; SET SESSION innodb_lock_wait_timeout = 1, lock_wait_timeout = 1, max_execution_time = 3000,
        net_read_timeout = 2, net_write_timeout = 2""");

  private final Vertx vertx;
  private final Loop loop;
  private final Resolver resolver;
  private final Primary primary;
  private final MySQLConnectOptions options;

  Connector(Vertx vertx, Loop loop, Resolver resolver, Primary primary, Settings settings)
      throws GeneralSecurityException {
    this.vertx = vertx;
    this.loop = loop;
    this.resolver = resolver;
    this.primary = primary;
    options = options(settings.mysql);
  }

  /** Each connection has a client of its own: only closing that ends a handshake that hangs. */
  Uni<Session> open(String lane, Counter sent, Duration timeLimit) {
    ConnectionFactory client = MySQLDriver.INSTANCE.createConnectionFactory(vertx, options);
    Runnable close =
        () -> {
          // A stopping Vert.x closes its clients itself, and may have no event loop left.
          if (!loop.isStopped()) {
            client.close(Promise.promise());
          }
        };
    Runnable keep = loop.after(timeLimit, close);
    return resolver
        .resolve(options.getHost(), options.getPort())
        .chain(address -> UniHelper.toUni(client.connect(loop.context(), at(address))))
        .onFailure()
        .transform(Session::translate)
        .map(connection -> new Session(loop, connection, lane, sent, primary, close))
        .call(session -> session.send(SET_UP))
        .onFailure()
        .invoke(close)
        .eventually(keep);
  }

  /** Given only a name, the client would look it up on the event loop. */
  private MySQLConnectOptions at(SocketAddress address) {
    return new MySQLConnectOptions(options) {
      @Override
      public SocketAddress getSocketAddress() {
        return address;
      }
    };
  }

  private static MySQLConnectOptions options(Settings.Mysql mysql) throws GeneralSecurityException {
    MySQLConnectOptions options =
        new MySQLConnectOptions()
            .setHost(mysql.host())
            .setPort(mysql.port())
            .setDatabase(mysql.database())
            .setUser(mysql.user())
            .setPassword(mysql.password())
            .setCharset("utf8mb4");
    options.setConnectTimeout((int) Database.TIME_LIMIT.toMillis());
    if (mysql.tls()) {
      options
          .setSslMode(SslMode.VERIFY_IDENTITY)
          .setHostnameVerificationAlgorithm("HTTPS")
          .setTrustOptions(trust(mysql.ca()));
    }
    return options;
  }

  private static TrustOptions trust(Optional<String> ca) throws GeneralSecurityException {
    if (ca.isPresent()) {
      return new PemTrustOptions().addCertPath(ca.get());
    }
    TrustManagerFactory system =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    system.init((KeyStore) null);
    return TrustOptions.wrap(system);
  }
}
