package dev.levee.mysql;

import dev.levee.base.Loop;
import dev.levee.base.ServerClock;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;

/** Levee's lanes to MySQL. Their connections open when first needed. */
@Singleton
public final class Database {
  /** Leaves time to answer 503, or with a stale copy, within two seconds. */
  static final Duration TIME_LIMIT = Duration.ofMillis(1500);

  private static final Duration CHORE_TIME_LIMIT = Duration.ofSeconds(3);

  private static final Duration ADDRESS_PAUSE = Duration.ofSeconds(3);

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
  private final Connector connector;

  Database(
      Loop loop, Connector connector, Primary primary, ServerClock clock, MeterRegistry meters) {
    this.primary = primary;
    this.clock = clock;
    this.loop = loop;
    this.meters = meters;
    this.connector = connector;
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
  public Uni<Void> followAddress() {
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
        loop, primary, clock, name, size, timeLimit, () -> connector.open(name, sent, timeLimit));
  }
}
