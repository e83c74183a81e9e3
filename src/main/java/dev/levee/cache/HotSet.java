package dev.levee.cache;

import dev.levee.base.Body;
import dev.levee.base.Loop;
import dev.levee.changes.ChangeLog;
import dev.levee.mysql.ServerClock;
import dev.levee.redis.Redis;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * The keys that the cluster reads most. Every pod loads them again before they expire, so no reader
 * waits for one, and a new pod loads them before it takes traffic. A refresh takes the usual way
 * through Redis and its lock, so MySQL sees about one for the whole cluster.
 */
final class HotSet implements ChangeLog.Listener {
  private record Touch(String id, Entry<Body> entry) {}

  private static final int MEMBERS = 1000;
  private static final int TRIMMED = 200;
  private static final int MOST_TOUCHES = 4096;
  private static final int IDLE_TTLS = 30;

  /**
   * ARGV: the idle limit, the set's own life, then scores and ids. A score of 0 takes a member out.
   */
  private static final String UPDATE =
      """
      for i = 3, #ARGV, 2 do redis.call('ZADD', KEYS[1], ARGV[i], ARGV[i + 1]) end
      redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, ARGV[1])
      if redis.call('ZCARD', KEYS[1]) > %d then redis.call('ZREMRANGEBYRANK', KEYS[1], 0, -%d) end
      redis.call('PEXPIRE', KEYS[1], ARGV[2])
      return redis.call('ZRANGE', KEYS[1], 0, -1)"""
          .formatted(MEMBERS, MEMBERS - TRIMMED + 1);

  private final Cache<String, Body> cache;
  private final Loop loop;
  private final Redis redis;
  private final ChangeLog log;
  private final ServerClock clock;
  private final String key;
  private final long ttlMillis;
  private final Queue<Touch> touches = new ConcurrentLinkedQueue<>();
  private final AtomicInteger room = new AtomicInteger(MOST_TOUCHES);
  private final Set<String> gone = new HashSet<>();
  private Collection<String> members = List.of();

  HotSet(Caches caches, Cache<String, Body> cache) {
    this.cache = cache;
    this.loop = caches.loop;
    this.redis = caches.redis;
    this.log = caches.log;
    this.clock = caches.clock;
    key = redis.key("hot", cache.definition().name());
    ttlMillis = caches.settings.cacheTtl.toMillis();
    cache.onHit(this::touch);
    // An exchange takes milliseconds from the readers, so it is the rarer.
    loop.every(Duration.ofMillis(Math.min(5000, ttlMillis / 10)), this::exchange);
    // One slow load must not hold up the next round.
    loop.every(
        Duration.ofMillis(Math.min(1000, ttlMillis / 10)),
        () -> Uni.createFrom().voidItem().invoke(() -> loop.background(this::refresh)));
  }

  Uni<Void> warm() {
    return exchange().chain(this::refresh);
  }

  /** On any thread, for every hit: all but an entry's first in a round only count. */
  private void touch(String id, Entry<Body> entry) {
    entry.reads++;
    if (!entry.queued && entry.value != null && room.get() > 0) {
      room.decrementAndGet();
      entry.queued = true;
      touches.add(new Touch(id, entry));
    }
  }

  /** Tells Redis what was read most here, and learns the members. */
  private Uni<Void> exchange() {
    List<String> read = mostRead();
    long now = clock.millis();
    Request update =
        Redis.script(UPDATE, List.of(key))
            .arg(now - IDLE_TTLS * ttlMillis)
            .arg(IDLE_TTLS * ttlMillis);
    for (int rank = 0; rank < read.size(); rank++) {
      // Within a round, the less read count as the less recent.
      update.arg(now - rank / 8).arg(read.get(rank));
    }
    gone.forEach(id -> update.arg(0).arg(id));
    Set<String> told = Set.copyOf(gone);
    return redis
        .send(key, update)
        .map(ids -> ids.stream().map(Response::toString).toList())
        .invoke(() -> gone.removeAll(told))
        .onFailure()
        .recoverWithItem(
            () ->
                Stream.concat(read.stream(), members.stream())
                    .distinct()
                    .filter(id -> !gone.contains(id))
                    .limit(MEMBERS)
                    .toList())
        .invoke(ids -> members = ids)
        .replaceWithVoid();
  }

  private List<String> mostRead() {
    Map<String, Integer> reads = new HashMap<>();
    for (int i = 0; i < MOST_TOUCHES && !touches.isEmpty(); i++) {
      Touch touch = touches.remove();
      reads.merge(touch.id(), touch.entry().reads, Integer::sum);
      touch.entry().reads = 0;
      touch.entry().queued = false;
      room.incrementAndGet();
    }
    return reads.entrySet().stream()
        .sorted(Map.Entry.<String, Integer>comparingByValue().reversed())
        .limit(MEMBERS - TRIMMED)
        .map(Map.Entry::getKey)
        .toList();
  }

  private Uni<Void> refresh() {
    List<Future<?>> loads = new ArrayList<>();
    for (String id : log.lease().isHeld() ? members : List.<String>of()) {
      Demand<String> demand = cache.demand(id, ttlMillis / 3);
      Entry<Body> entry = cache.memory().getIfPresent(id);
      // An absence is remembered too briefly ever to meet the demand, so it is looked at first.
      if (entry != null && entry.value == null && cache.isUnchanged(id, entry)) {
        if (gone.size() < MEMBERS) {
          gone.add(id);
        }
      } else if (entry == null || !demand.isMetBy(entry)) {
        loads.add(cache.join(demand));
      }
    }
    return UniHelper.toUni(Future.join(loads)).replaceWithVoid();
  }

  @Override
  public void epochEnded() {
    mostRead();
    members = List.of();
    loop.background(() -> redis.send(key, Request.cmd(Command.DEL).arg(key)).replaceWithVoid());
  }
}
