package dev.levee.cache;

import com.google.common.collect.Lists;
import dev.levee.base.Body;
import dev.levee.base.Loop;
import dev.levee.base.ServerClock;
import dev.levee.changes.ChangeLog;
import dev.levee.redis.Redis;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys that the cluster reads most. Every pod loads them again before they expire, so no reader
 * waits for one, and a new pod loads them before it takes traffic. A refresh takes the usual way
 * through Redis and its lock, so MySQL sees about one for the whole cluster.
 *
 * <p>A pod keeps only as many of the latest members as fill half of its cache. It also remembers
 * what it has loaded, and does not fetch a copy back that its cache has pushed out: a set that did
 * not fit would otherwise be loaded round and round.
 */
final class HotSet implements ChangeLog.Listener {
  /** What the pod last had of a member: its size and, unless that is all, its entry's stamp. */
  private record Seen(int bytes, @Nullable Entry<?> stamp) {}

  private static final Seen UNSEEN = new Seen(0, null);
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
  private final Queue<String> touches = new ConcurrentLinkedQueue<>();
  private final AtomicInteger room = new AtomicInteger(MOST_TOUCHES);
  private final Set<String> gone = new HashSet<>();
  private final Map<String, Seen> seen = new HashMap<>();
  private final long mostBytes;

  /** The latest first. */
  private List<String> members = List.of();

  HotSet(Caches caches, Cache<String, Body> cache) {
    this.cache = cache;
    this.loop = caches.loop;
    this.redis = caches.redis;
    this.log = caches.log;
    this.clock = caches.clock;
    key = redis.key("hot", cache.definition().name());
    ttlMillis = caches.settings.cacheTtl.toMillis();
    mostBytes = caches.bytes(cache.definition().percent()) / 2;
    cache.onHit(this::touch);
    // An exchange takes milliseconds from the readers, so it is the rarer.
    loop.every(Duration.ofMillis(Math.min(5000, ttlMillis / 10)), this::exchange);
    // One slow load must not hold up the next round.
    loop.every(
        Duration.ofMillis(Math.min(1000, ttlMillis / 10)),
        () -> Uni.createFrom().voidItem().invoke(() -> loop.background(this::refresh)));
  }

  Uni<Void> warm() {
    // Of a large member, the first round learns only the size.
    return exchange().chain(this::refresh).chain(this::refresh);
  }

  /** On any thread, for every hit: all but an entry's first in a round only count. */
  private void touch(String id, Entry<Body> entry) {
    entry.reads++;
    if (!entry.queued && entry.value != null && room.get() > 0) {
      room.decrementAndGet();
      entry.queued = true;
      touches.add(id);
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
        .map(ids -> Lists.reverse(ids.stream().map(Response::toString).toList()))
        .invoke(() -> gone.removeAll(told))
        .onFailure()
        .recoverWithItem(
            () ->
                Stream.concat(read.stream(), members.stream())
                    .distinct()
                    .filter(id -> !gone.contains(id))
                    .limit(MEMBERS)
                    .toList())
        .invoke(
            ids -> {
              members = ids;
              seen.keySet().retainAll(new HashSet<>(ids));
            })
        .replaceWithVoid();
  }

  private List<String> mostRead() {
    Map<String, Integer> reads = new HashMap<>();
    for (int i = 0; i < MOST_TOUCHES && !touches.isEmpty(); i++) {
      // The queue holds no entries, which would keep what the cache has dropped in memory.
      String id = touches.remove();
      Entry<Body> entry = cache.memory().policy().getIfPresentQuietly(id);
      reads.merge(id, entry == null ? 1 : entry.reads, Integer::sum);
      if (entry != null) {
        entry.reads = 0;
        entry.queued = false;
      }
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
    long bytes = 0;
    for (String id : log.lease().isHeld() ? members : List.<String>of()) {
      Entry<Body> entry = note(id, bytes < mostBytes);
      Seen last = seen.getOrDefault(id, UNSEEN);
      bytes += last.bytes();
      // An absence is remembered too briefly ever to meet the demand, so it is looked at first.
      if (entry != null && entry.value == null && cache.isUnchanged(id, entry)) {
        if (gone.size() < MEMBERS) {
          gone.add(id);
        }
      } else if (bytes <= mostBytes) {
        Demand<String> demand =
            cache.demand(id, ttlMillis / 3, last.bytes() > cache.smallestShare());
        if (last.stamp() == null || !demand.isMetBy(last.stamp())) {
          loads.add(load(demand));
        }
      }
    }
    return UniHelper.toUni(Future.join(loads)).replaceWithVoid();
  }

  private Future<?> load(Demand<String> demand) {
    return cache
        .flight(demand)
        .map(found -> seen.put(demand.key(), seen(found.entry())))
        .recover(
            failure ->
                failure instanceof Oversized oversized
                    ? Future.succeededFuture(
                        seen.put(demand.key(), new Seen(oversized.bytes(), null)))
                    : Future.failedFuture(failure));
  }

  /** The member's entry, if the cache has one. Only a wanted one counts as read there. */
  private @Nullable Entry<Body> note(String id, boolean wanted) {
    Entry<Body> entry =
        wanted ? cache.memory().getIfPresent(id) : cache.memory().policy().getIfPresentQuietly(id);
    if (entry != null) {
      // An outdated entry may be smaller than the size that a load has since learned.
      seen.merge(
          id,
          seen(entry),
          (last, kept) -> last.stamp() == null && last.bytes() > kept.bytes() ? last : kept);
    }
    return entry;
  }

  private Seen seen(Entry<Body> entry) {
    return new Seen(
        cache.weigh(entry), new Entry<>(null, entry.asOf, entry.loadedAt, entry.expiresAt));
  }

  @Override
  public void epochEnded() {
    mostRead();
    members = List.of();
    seen.clear();
    loop.background(() -> redis.send(key, Request.cmd(Command.DEL).arg(key)).replaceWithVoid());
  }
}
