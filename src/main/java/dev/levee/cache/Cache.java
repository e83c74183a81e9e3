package dev.levee.cache;

import static java.util.Objects.requireNonNull;

import dev.levee.base.Batcher;
import dev.levee.base.Loop;
import dev.levee.base.Unavailable;
import dev.levee.changes.ChangeLog;
import dev.levee.changes.Position;
import dev.levee.changes.Stamps;
import dev.levee.mysql.ServerClock;
import dev.levee.mysql.Source;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.Gauge;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The read path, for every kind: lease, memory, id filter, one flight for each demand, the shared
 * tier, a batch to MySQL and, if that fails, the last good copy.
 *
 * <p>Nothing here invalidates. An entry stays until it is replaced or pushed out, and each read
 * asks the {@link Stamps} whether it may be used. So it does not matter in which order loads
 * finish.
 */
public final class Cache<K, V> {
  /** A reader's limit on the age of a stale copy that refuses every one. */
  public static final long NEVER_STALE = 0;

  private static final Duration PATIENCE = Duration.ofMillis(1600);
  private static final long ABSENT_MILLIS = 60_000;

  private static final int MOST_FLIGHTS = 20_000;

  private final Definition<K, V> definition;
  private final Loop loop;
  private final ChangeLog log;
  private final ServerClock clock;
  private final Tier<K, V> tier;
  private final Predicate<K> filter;
  private final long ttlMillis;
  private final com.github.benmanes.caffeine.cache.Cache<K, Entry<V>> memory;
  private final Batcher<K, Entry<V>> loads;
  private final Map<Demand<K>, Future<Answer<V>>> flights = new HashMap<>();
  private final Map<Origin, Counter> answers = new EnumMap<>(Origin.class);
  private final DistributionSummary batchSizes;
  private BiConsumer<K, Entry<V>> onHit = (key, entry) -> {};

  Cache(
      Caches caches,
      Definition<K, V> definition,
      Source source,
      Batcher.Limits limits,
      Tier<K, V> tier,
      Predicate<K> filter) {
    this.definition = definition;
    this.loop = caches.loop;
    this.log = caches.log;
    this.clock = caches.clock;
    this.tier = tier;
    this.filter = filter;
    ttlMillis = caches.settings.cacheTtl.toMillis();
    memory = caches.memory(definition.percent(), definition.weigher());
    loads = new Batcher<>(loop, limits, keys -> load(source, keys));
    for (Origin origin : Origin.values()) {
      answers.put(origin, caches.answers(definition.name(), origin));
    }
    batchSizes = caches.meters.summary("levee.load.keys", "kind", definition.name());
    Gauge.builder("levee.cache.entries", memory::estimatedSize)
        .tag("kind", definition.name())
        .register(caches.meters);
  }

  /** {@code oldest} is the age in seconds up to which a stale copy will do, should MySQL fail. */
  public Uni<Answer<V>> get(K key, long oldest) {
    Answer<V> known = known(key);
    return known != null
        ? Uni.createFrom().item(known)
        : loop.call(() -> UniHelper.toUni(fetch(key, oldest)));
  }

  /** Answers in the order of the keys, or fails as a whole. */
  public Uni<List<Answer<V>>> getAll(List<K> keys, long oldest) {
    List<Answer<V>> known = new ArrayList<>(keys.size());
    for (K key : keys) {
      Answer<V> answer = known(key);
      if (answer == null) {
        return loop.call(() -> fetchRest(keys.subList(known.size(), keys.size()), oldest, known));
      }
      known.add(answer);
    }
    return Uni.createFrom().item(known);
  }

  private Uni<List<Answer<V>>> fetchRest(List<K> keys, long oldest, List<Answer<V>> answered) {
    List<Future<Answer<V>>> rest = keys.stream().map(key -> fetch(key, oldest)).toList();
    return UniHelper.toUni(Future.all(rest))
        .map(
            ignored -> {
              rest.forEach(answer -> answered.add(answer.result()));
              return answered;
            });
  }

  /** The answer that needs no network, if there is one. */
  private @Nullable Answer<V> known(K key) {
    if (!log.lease().isHeld()) {
      return null;
    }
    Entry<V> entry = memory.getIfPresent(key);
    if (entry != null && isUnchanged(key, entry) && entry.expiresAt > clock.millis()) {
      onHit.accept(key, entry);
      return counted(new Answer<>(entry.value, Origin.LOCAL, 0));
    }
    return filter.test(key) ? null : counted(new Answer<>(null, Origin.FILTER, 0));
  }

  boolean isUnchanged(K key, Entry<V> entry) {
    Stamps stamps = log.stamps();
    return stamps.admits(entry.asOf, definition.validity().required(stamps, key));
  }

  private Future<Answer<V>> fetch(K key, long oldest) {
    Answer<V> known = known(key);
    if (known != null) {
      return Future.succeededFuture(known);
    }
    // Without the lease, the pod cannot tell whether a load that is under way began too early.
    Future<Answer<V>> fresh =
        log.lease().isHeld() ? join(demand(key, 0)) : fly(() -> fromMysql(key));
    return fresh
        .recover(
            failure ->
                failure instanceof Unavailable && oldest != NEVER_STALE
                    ? UniHelper.toFuture(stale(key, oldest).onItem().ifNull().failWith(failure))
                    : Future.failedFuture(failure))
        .map(this::counted);
  }

  Demand<K> demand(K key, long milliseconds) {
    Stamps stamps = log.stamps();
    return new Demand<>(
        key,
        new Position(stamps.epoch(), definition.validity().required(stamps, key)),
        milliseconds,
        clock);
  }

  /** A flight belongs to no reader, so one that hangs up takes nothing from the others. */
  Future<Answer<V>> join(Demand<K> demand) {
    Future<Answer<V>> flight = flights.get(demand);
    if (flight != null) {
      return flight;
    }
    if (flights.size() >= MOST_FLIGHTS) {
      return Future.failedFuture(new Unavailable("Too many reads are waiting."));
    }
    Future<Answer<V>> started =
        fly(
            () ->
                tier.obtain(demand, () -> fromMysql(demand.key()))
                    .invoke(
                        found -> {
                          if (found.origin() == Origin.REDIS) {
                            keep(demand.key(), found.entry());
                          }
                        }));
    flights.put(demand, started);
    return started.andThen(ignored -> flights.remove(demand));
  }

  private Future<Answer<V>> fly(Supplier<Uni<Tier.Found<V>>> search) {
    return UniHelper.toFuture(loop.within(PATIENCE, "MySQL did not answer in time.", search.get()))
        .map(found -> new Answer<>(found.entry().value, found.origin(), 0));
  }

  private Uni<Tier.Found<V>> fromMysql(K key) {
    return loads.add(key).map(entry -> new Tier.Found<>(entry, Origin.MYSQL));
  }

  private Uni<List<Entry<V>>> load(Source source, List<K> keys) {
    Position asOf = log.stamps().applied();
    long now = clock.millis();
    batchSizes.record(keys.size());
    return definition
        .loader()
        .load(source, keys)
        .map(
            values -> {
              List<Entry<V>> entries = new ArrayList<>(keys.size());
              for (K key : keys) {
                V value = values.get(key);
                // Jitter, so that what was loaded together does not expire together.
                long life =
                    value == null
                        ? Math.min(ABSENT_MILLIS, ttlMillis)
                        : ThreadLocalRandom.current()
                            .nextLong(ttlMillis, Caches.withMostJitter(ttlMillis));
                Entry<V> entry = new Entry<>(value, asOf, now, now + life);
                keep(key, entry);
                entries.add(entry);
              }
              return entries;
            });
  }

  private void keep(K key, Entry<V> entry) {
    memory.asMap().merge(key, entry, Entry::orNewer);
  }

  private Uni<@Nullable Answer<V>> stale(K key, long oldest) {
    Answer<V> local = staleCopy(key, memory.getIfPresent(key), oldest);
    return local != null
        ? Uni.createFrom().item(local)
        : tier.look(key).map(copy -> staleCopy(key, copy, oldest));
  }

  private @Nullable Answer<V> staleCopy(K key, @Nullable Entry<V> entry, long oldest) {
    if (entry == null || entry.value == null || !isUnchanged(key, entry)) {
      return null;
    }
    long now = clock.millis();
    long millis = now - entry.loadedAt;
    if (entry.expiresAt > now) {
      // Each poll vouched for it again.
      millis = Math.min(millis, log.lease().sinceConfirmed().toMillis());
    }
    long age = Math.max(0, millis) / 1000 + 1;
    return age <= oldest ? new Answer<>(entry.value, Origin.STALE, age) : null;
  }

  private Answer<V> counted(Answer<V> answer) {
    requireNonNull(answers.get(answer.origin())).increment();
    return answer;
  }

  Definition<K, V> definition() {
    return definition;
  }

  com.github.benmanes.caffeine.cache.Cache<K, Entry<V>> memory() {
    return memory;
  }

  void onHit(BiConsumer<K, Entry<V>> listener) {
    onHit = listener;
  }
}
