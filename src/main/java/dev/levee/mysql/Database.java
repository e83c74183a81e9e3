package dev.levee.mysql;

import dev.levee.base.Loop;
import dev.levee.base.Settings;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Vertx;
import io.vertx.core.net.PemTrustOptions;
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
import java.util.concurrent.TimeUnit;
import javax.net.ssl.TrustManagerFactory;

/** Levee's lanes to MySQL. Their connections open when first needed. */
@Singleton
public final class Database {
  /** Leaves time to answer 503, or with a stale copy, within two seconds. */
  static final Duration TIME_LIMIT = Duration.ofMillis(1500);

  private static final Duration CHORE_TIME_LIMIT = Duration.ofSeconds(3);

  private static final Duration ADDRESS_PAUSE = Duration.ofSeconds(3);

  /** MySQL gives up by itself on work that a pod has abandoned. */
  private static final Sql SET_UP =
      Sql.of(
          """
      SET SESSION transaction_isolation = 'READ-COMMITTED', autocommit = 1, time_zone = '+00:00',
        sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', information_schema_stats_expiry = 0,
        innodb_lock_wait_timeout = 1, lock_wait_timeout = 1, max_execution_time = 3000,
        net_read_timeout = 2, net_write_timeout = 2""");

  /** Cache misses by key. */
  public final GuardedLane loads;

  /** Pages of the public product list, whose cursors anyone can make up. */
  public final GuardedLane lists;

  /** Uncached reads, which all need a token. */
  public final GuardedLane queries;

  public final Lane writes;

  /** Polls and heartbeats: the lease depends on nothing else. */
  public final Lane log;

  public final Lane chores;
  public final Lane audit;

  /** Kept apart, so that the console can leave its own queries out of what it shows. */
  public final Lane console;

  private final Loop loop;
  private final Primary primary;
  private final ServerClock clock;
  private final MeterRegistry meters;
  private final ConnectionFactory connections;

  Database(
      Vertx vertx,
      Loop loop,
      Primary primary,
      ServerClock clock,
      Settings settings,
      MeterRegistry meters)
      throws GeneralSecurityException {
    this.primary = primary;
    this.clock = clock;
    this.loop = loop;
    this.meters = meters;
    connections = MySQLDriver.INSTANCE.createConnectionFactory(vertx, options(settings.mysql));
    loads = guarded("loads", 4, 5000);
    lists = guarded("lists", 2, 2000);
    queries = guarded("queries", 2, 5000);
    writes = lane("writes", 6, TIME_LIMIT);
    log = lane("log", 2, TIME_LIMIT);
    chores = lane("chores", 3, CHORE_TIME_LIMIT);
    audit = lane("audit", 1, CHORE_TIME_LIMIT);
    console = lane("console", 1, TIME_LIMIT);
    loop.every(ADDRESS_PAUSE, this::followAddress);
  }

  /** Connections stay on a server that is still writable, though its address has moved on. */
  private Uni<Void> followAddress() {
    return audit
        .executeAfresh(
            Sql.of("CALL levee_require_primary_v2(NULL, NULL, NULL); SELECT @@server_uuid"))
        .invoke(rows -> primary.found(rows.get(0).getString(0)))
        .replaceWithVoid();
  }

  private GuardedLane guarded(String name, int size, int perSecond) {
    return new GuardedLane(
        name, loop, lane(name, size, TIME_LIMIT), primary, size, perSecond, meters);
  }

  private Lane lane(String name, int size, Duration timeLimit) {
    Counter sent = meters.counter("levee.mysql.requests", "lane", name);
    return new Lane(
        loop,
        primary,
        clock,
        name,
        size,
        timeLimit,
        () ->
            UniHelper.toUni(connections.connect(loop.context()))
                .onFailure()
                .transform(Session::translate)
                .map(connection -> new Session(loop, connection, name, sent, primary))
                .call(session -> session.send(SET_UP).onFailure().invoke(session::abort)));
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
    options.setConnectTimeout((int) TIME_LIMIT.toMillis());
    // Frees the socket of a handshake that never ends. A lane would not use one that idle anyway.
    options.setIdleTimeout(90).setIdleTimeoutUnit(TimeUnit.SECONDS);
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
