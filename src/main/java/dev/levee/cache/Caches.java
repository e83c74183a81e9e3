package dev.levee.cache;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.levee.base.Batcher;
import dev.levee.base.Body;
import dev.levee.base.Loop;
import dev.levee.base.ServerClock;
import dev.levee.base.Settings;
import dev.levee.changes.ChangeLog;
import dev.levee.changes.Kind;
import dev.levee.mysql.Database;
import dev.levee.mysql.Source;
import dev.levee.redis.Redis;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** Makes the caches, and keeps what the operator needs to see of them. */
@Singleton
public final class Caches {
  /** The pace makes a cold start ask for dozens of keys in each query. */
  private static final Batcher.Limits DOCUMENTS =
      new Batcher.Limits(256, 2, 20_000, Duration.ofMillis(1), Duration.ofMillis(8));

  private static final Batcher.Limits COUNTERS = new Batcher.Limits(256, 2, 20_000);
  public static final Batcher.Limits PAGES = new Batcher.Limits(1, 2, 512);

  /** The cache's node, the entry and a short key. */
  private static final int ENTRY_BYTES = 240;

  private static final int RESTS_PER_STEP = 6;
  private static final long REST_NANOS_PER_ANSWER = 500_000;

  final Loop loop;
  final ChangeLog log;
  final ServerClock clock;
  final Redis redis;
  final Settings settings;
  final MeterRegistry meters;
  final HeldBytes held = new HeldBytes(Runtime.getRuntime().maxMemory() / 4);

  private final Database database;
  private final Janitor janitor;
  private final Map<Kind, IdFilter> filters = new EnumMap<>(Kind.class);
  private final Map<String, List<LongSupplier>> entryCounts = new HashMap<>();
  private final List<HotSet> hotSets = new ArrayList<>();
  private final List<Sampler<?>> samplers = new ArrayList<>();

  Caches(
      Loop loop,
      ChangeLog log,
      ServerClock clock,
      Redis redis,
      Database database,
      Settings settings,
      MeterRegistry meters) {
    this.loop = loop;
    this.log = log;
    this.clock = clock;
    this.redis = redis;
    this.database = database;
    this.settings = settings;
    this.meters = meters;
    janitor = new Janitor(loop, database.chores, redis, log, settings.cacheTtl);
  }

  /**
   * A document for each row of the table, with every defence: id filter, Redis, load lock and hot
   * set.
   */
  public Cache<String, Body> documents(
      Kind kind, String table, int percent, Loader.Bounded<String, Body> loader) {
    RedisTier tier = new RedisTier(loop, redis, log, clock, kind);
    janitor.serve(kind, tier);
    Definition<String, Body> definition =
        new Definition<>(
            kind.label(), percent, (stamps, id) -> stamps.required(kind, id), loader, Body::weight);
    Cache<String, Body> cache =
        new Cache<>(
            this, definition, database.loads, DOCUMENTS, tier, filter(kind, table)::mayExist);
    HotSet hotSet = new HotSet(this, cache);
    log.listen(hotSet);
    hotSets.add(hotSet);
    return audited(kind, cache);
  }

  /** Figures for each product that change with every sale, and so skip Redis. */
  public <K, V> Cache<K, V> counters(Definition<K, V> definition, Function<K, String> productId) {
    IdFilter products = requireNonNull(filters.get(Kind.PRODUCT));
    return new Cache<>(
        this,
        definition,
        database.loads,
        COUNTERS,
        Tier.none(),
        key -> products.mayExist(productId.apply(key)));
  }

  /** Results that each take a query of their own: the loader is given one key at a time. */
  public <K, V> Cache<K, V> pages(Definition<K, V> definition, Source source, Tier<K, V> tier) {
    return new Cache<>(this, definition, source, PAGES, tier, key -> true);
  }

  /** Pages that stay in the pod. One that the filter denies has no value, and costs no query. */
  public <K, V> Cache<K, V> pages(
      Definition<K, V> definition, Source source, Batcher.Limits limits, Predicate<K> filter) {
    return new Cache<>(this, definition, source, limits, Tier.none(), filter);
  }

  /** Whether a document may exist. Only under the lease is a denial sure. */
  public Predicate<String> ids(Kind kind) {
    return requireNonNull(filters.get(kind))::mayExist;
  }

  /** As {@link #ids}, for the values of a column, which the log records as the kind. */
  public Predicate<String> values(Kind kind, String table, String column) {
    return tended(new IdFilter(kind, table, column, database.chores))::mayExist;
  }

  /**
   * Lets the auditor sample the cache, and drops an entry as soon as it is known to be of no more
   * use.
   */
  public <V> Cache<String, V> audited(Kind kind, Cache<String, V> cache) {
    samplers.add(new Sampler<>(kind, cache, loop, log.lease()));
    log.listen(
        new ChangeLog.Listener() {
          @Override
          public void changed(Kind changed, String id) {
            Entry<V> entry =
                changed == kind ? cache.memory().policy().getIfPresentQuietly(id) : null;
            if (entry != null && !cache.isUnchanged(id, entry)) {
              cache.memory().invalidate(id);
            }
          }
        });
    return cache;
  }

  /**
   * Takes a deleted document out of Redis now. If Redis is away, the janitor does so when it is
   * back.
   */
  public Uni<Void> erase(Kind kind, String id) {
    return loop.call(() -> janitor.erase(kind, id).onFailure().recoverWithNull());
  }

  public <K, V> Memo<K, V> memo(
      String name,
      int percent,
      Duration life,
      Memo.Validity<K, V> validity,
      ToIntFunction<V> weigher) {
    return new Memo<>(this, name, percent, life, validity, weigher);
  }

  /** Loads the hot keys, as far as MySQL and Redis allow. */
  public Uni<Void> warm() {
    return loop.call(
        () ->
            Uni.join()
                .all(Lists.transform(hotSets, HotSet::warm))
                .andCollectFailures()
                .replaceWithVoid()
                .onFailure()
                .recoverWithNull());
  }

  public Map<Kind, IdFilter.State> filters() {
    return Maps.transformValues(filters, IdFilter::state);
  }

  public List<Sampler<?>> samplers() {
    return samplers;
  }

  /** A share of the pod's cache memory, emptied by a new epoch. */
  <K, V> com.github.benmanes.caffeine.cache.Cache<K, Entry<V>> memory(
      int percent, ToIntFunction<V> weigher) {
    var memory =
        Caffeine.newBuilder()
            .maximumWeight(bytes(percent))
            .<K, Entry<V>>weigher(
                (key, entry) ->
                    ENTRY_BYTES + (entry.value == null ? 0 : weigher.applyAsInt(entry.value)))
            // Handing upkeep to another thread would cost more than the upkeep.
            .executor(Runnable::run)
            .<K, Entry<V>>build();
    log.listen(
        new ChangeLog.Listener() {
          @Override
          public void epochEnded() {
            memory.invalidateAll();
          }
        });
    return memory;
  }

  long bytes(int percent) {
    return settings.cacheBytes * percent / 100;
  }

  /** Caches of one name show as one. */
  void countEntries(String name, LongSupplier count) {
    entryCounts
        .computeIfAbsent(
            name,
            ignored -> {
              List<LongSupplier> counts = new CopyOnWriteArrayList<>();
              Gauge.builder(
                      "levee.cache.entries",
                      () -> counts.stream().mapToLong(LongSupplier::getAsLong).sum())
                  .tag("kind", name)
                  .register(meters);
              return counts;
            })
        .add(count);
  }

  Counter answers(String kind, Origin origin) {
    return meters.counter(
        "levee.answers", "kind", kind, "tier", origin.name().toLowerCase(Locale.ROOT));
  }

  /** The longest life that jitter can give to a time to live. */
  static long withMostJitter(long ttl) {
    return ttl + ttl / 5;
  }

  /** Rests after the step in proportion to the reads that were answered during it. */
  private Uni<?> givingWay(Uni<?> step) {
    long began = System.nanoTime();
    long before = answered();
    return step.call(
        () ->
            loop.sleep(
                Duration.ofNanos(
                    Math.min(
                        RESTS_PER_STEP * (System.nanoTime() - began),
                        (answered() - before) * REST_NANOS_PER_ANSWER))));
  }

  private long answered() {
    return meters.find("levee.answers").counters().stream()
        .mapToLong(counter -> (long) counter.count())
        .sum();
  }

  private IdFilter tended(IdFilter filter) {
    log.listen(filter);
    loop.every(
        Duration.ofMillis(50),
        () -> log.lease().isHeld() ? filter.tend(this::givingWay) : Uni.createFrom().voidItem());
    return filter;
  }

  private IdFilter filter(Kind kind, String table) {
    IdFilter filter = tended(new IdFilter(kind, table, database.chores));
    filters.put(kind, filter);
    Gauge.builder("levee.filter.ready", () -> filter.state().ready() ? 1 : 0)
        .tag("kind", kind.label())
        .register(meters);
    Gauge.builder("levee.filter.ids", () -> filter.state().ids())
        .tag("kind", kind.label())
        .register(meters);
    return filter;
  }
}
