package dev.levee.cache;

import static java.util.Objects.requireNonNull;

import dev.levee.base.Batcher;
import dev.levee.base.Loop;
import dev.levee.base.ServerClock;
import dev.levee.base.Unavailable;
import dev.levee.changes.ChangeLog;
import dev.levee.changes.Position;
import dev.levee.changes.Stamps;
import dev.levee.mysql.Source;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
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

  static final Duration PATIENCE = Duration.ofMillis(1600);
  private static final long ABSENT_MILLIS = 60_000;

  private static final int MOST_FLIGHTS = 20_000;
  private static final int MOST_SIZES = 2048;

  private final Definition<K, V> definition;
  private final Loop loop;
  private final ChangeLog log;
  private final ServerClock clock;
  private final Tier<K, V> tier;
  private final Predicate<K> filter;
  private final long ttlMillis;
  private final com.github.benmanes.caffeine.cache.Cache<K, Entry<V>> memory;
  private final BoundedReads<K, Entry<V>> loads;
  private final HeldBytes held;
  private final int smallestShare;
  private final Map<Demand<K>, Future<Tier.Found<V>>> flights = new HashMap<>();

  /** Of the values that were lately oversized. A wrong one costs a round trip at most. */
  private final Map<K, Integer> sizes = new LinkedHashMap<>();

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
    loads = new BoundedReads<>(loop, limits, (keys, share) -> load(source, keys, share));
    held = caches.held;
    smallestShare = Portion.share(limits.size());
    for (Origin origin : Origin.values()) {
      answers.put(origin, caches.answers(definition.name(), origin));
    }
    batchSizes = caches.meters.summary("levee.load.keys", "kind", definition.name());
    caches.countEntries(definition.name(), memory::estimatedSize);
  }

  /** {@code oldest} is the age in seconds up to which a stale copy will do, should MySQL fail. */
  public Uni<Answer<V>> get(K key, long oldest) {
    Answer<V> known = known(key);
    return known != null
        ? Uni.createFrom().item(known)
        : loop.call(() -> UniHelper.toUni(fetchAnySize(key, oldest)));
  }

  /** Answers in the order of the keys, or fails as a whole. */
  public Uni<List<Answer<V>>> getAll(List<K> keys, long oldest) {
    return getFirst(keys, oldest, new Extent<>(definition.weigher(), sizeAt -> keys.size()));
  }

  /** As {@link #getAll}, but may end after as many keys as the reader needs. */
  public Uni<List<Answer<V>>> getFirst(List<K> keys, long oldest, Extent<V> extent) {
    List<Answer<V>> known = new ArrayList<>(keys.size());
    for (K key : keys) {
      Answer<V> answer = known(key);
      if (answer == null) {
        return withRest(keys, oldest, extent, known);
      }
      known.add(answer);
    }
    return Uni.createFrom().item(known);
  }

  private Uni<List<Answer<V>>> withRest(
      List<K> keys, long oldest, Extent<V> extent, List<Answer<V>> known) {
    int needed =
        extent
            .count()
            .applyAsInt(place -> place < known.size() ? extent.bytesOf(known.get(place)) : 0);
    return needed <= known.size()
        ? Uni.createFrom().item(known.subList(0, needed))
        : loop.call(
            () -> UniHelper.toUni(new MultiRead<>(this, held, keys, oldest, extent).run(known)));
  }

  /** The answer that needs no network, if there is one. */
  @Nullable Answer<V> known(K key) {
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

  /** The size of a value that is thought to be large, or else 0. */
  int likelySize(K key) {
    return sizes.getOrDefault(key, 0);
  }

  private Future<Answer<V>> fetchAnySize(K key, long oldest) {
    return fetch(key, oldest, likelySize(key) > 0)
        .recover(
            failure ->
                failure instanceof Oversized
                    ? fetch(key, oldest, true)
                    : Future.failedFuture(failure));
  }

  /** May fail with {@link Oversized}, unless {@code whole}. */
  Future<Answer<V>> fetch(K key, long oldest, boolean whole) {
    Answer<V> known = known(key);
    if (known != null) {
      return Future.succeededFuture(known);
    }
    // Without the lease, the pod cannot tell whether a load that is under way began too early.
    Future<Tier.Found<V>> fresh =
        log.lease().isHeld()
            ? flight(demand(key, 0, whole))
            : fly(key, () -> fromMysql(key, whole));
    return fresh
        .map(found -> new Answer<>(found.entry().value, found.origin(), 0))
        .recover(
            failure ->
                failure instanceof Unavailable && oldest != NEVER_STALE
                    ? UniHelper.toFuture(
                        stale(key, oldest, whole).onItem().ifNull().failWith(failure))
                    : Future.failedFuture(failure))
        .map(this::counted);
  }

  Demand<K> demand(K key, long milliseconds, boolean whole) {
    Stamps stamps = log.stamps();
    return new Demand<>(
        key,
        new Position(stamps.epoch(), definition.validity().required(stamps, key)),
        milliseconds,
        whole,
        clock);
  }

  /** A flight belongs to no reader, so one that hangs up takes nothing from the others. */
  Future<Tier.Found<V>> flight(Demand<K> demand) {
    Future<Tier.Found<V>> flight = flights.get(demand);
    if (flight != null) {
      return flight;
    }
    if (flights.size() >= MOST_FLIGHTS) {
      return Future.failedFuture(new Unavailable("Too many reads are waiting."));
    }
    Future<Tier.Found<V>> started =
        fly(
            demand.key(),
            () ->
                tier.obtain(demand, () -> fromMysql(demand.key(), demand.whole()))
                    .invoke(
                        found -> {
                          if (found.origin() == Origin.REDIS) {
                            keep(demand.key(), found.entry());
                          }
                        }));
    flights.put(demand, started);
    return started.andThen(ignored -> flights.remove(demand));
  }

  private Future<Tier.Found<V>> fly(K key, Supplier<Uni<Tier.Found<V>>> search) {
    return UniHelper.toFuture(loop.within(PATIENCE, "MySQL did not answer in time.", search.get()))
        .onFailure(failure -> noteSize(key, failure));
  }

  private void noteSize(K key, Throwable failure) {
    if (failure instanceof Oversized oversized) {
      sizes.put(key, oversized.bytes());
      if (sizes.size() > MOST_SIZES) {
        sizes.remove(sizes.keySet().iterator().next());
      }
    }
  }

  private Uni<Tier.Found<V>> fromMysql(K key, boolean whole) {
    return loads.read(key, whole).map(entry -> new Tier.Found<>(entry, Origin.MYSQL));
  }

  private Uni<List<Future<Entry<V>>>> load(Source source, List<K> keys, int share) {
    Position asOf = log.stamps().applied();
    long now = clock.millis();
    batchSizes.record(keys.size());
    return definition
        .loader()
        .load(source, keys, share)
        .map(
            portion -> {
              List<Future<Entry<V>>> entries = new ArrayList<>(keys.size());
              for (K key : keys) {
                Integer bytes = portion.oversized().get(key);
                if (bytes != null) {
                  entries.add(Future.failedFuture(new Oversized(bytes)));
                  continue;
                }
                V value = portion.values().get(key);
                // Jitter, so that what was loaded together does not expire together.
                long life =
                    value == null
                        ? Math.min(ABSENT_MILLIS, ttlMillis)
                        : ThreadLocalRandom.current()
                            .nextLong(ttlMillis, Caches.withMostJitter(ttlMillis));
                Entry<V> entry = new Entry<>(value, asOf, now, now + life);
                keep(key, entry);
                entries.add(Future.succeededFuture(entry));
              }
              return entries;
            });
  }

  private void keep(K key, Entry<V> entry) {
    memory.asMap().merge(key, entry, Entry::orNewer);
    if (sizes.containsKey(key) && weigh(entry) <= smallestShare) {
      sizes.remove(key);
    }
  }

  /** A value of this size fits any batch. */
  int smallestShare() {
    return smallestShare;
  }

  int weigh(Entry<V> entry) {
    return entry.value == null ? 0 : definition.weigher().applyAsInt(entry.value);
  }

  private Uni<@Nullable Answer<V>> stale(K key, long oldest, boolean whole) {
    Answer<V> local = staleCopy(key, memory.getIfPresent(key), oldest);
    return local != null
        ? Uni.createFrom().item(local)
        : tier.look(key, whole).map(copy -> staleCopy(key, copy, oldest));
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
