package dev.levee.cache;

import dev.levee.base.ServerClock;
import dev.levee.changes.ChangeLog;
import dev.levee.changes.Position;
import dev.levee.changes.Stamps;
import io.micrometer.core.instrument.Counter;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Results that were worked out from the data, kept by the same rule as any entry: for as long as
 * nothing that they rest on has changed. Any thread may use it.
 */
public final class Memo<K, V> {
  /** The last change that a result must have seen. */
  public interface Validity<K, V> {
    long required(Stamps stamps, K key, V result);
  }

  private final long lifeMillis;
  private final ChangeLog log;
  private final ServerClock clock;
  private final Validity<K, V> validity;
  private final Counter hits;
  private final com.github.benmanes.caffeine.cache.Cache<K, Entry<V>> results;

  Memo(
      Caches caches,
      String name,
      int percent,
      Duration life,
      Validity<K, V> validity,
      ToIntFunction<V> weigher) {
    this.lifeMillis = life.toMillis();
    this.log = caches.log;
    this.clock = caches.clock;
    this.validity = validity;
    hits = caches.answers(name, Origin.LOCAL);
    results = caches.memory(percent, weigher);
  }

  public @Nullable V get(K key) {
    if (!log.lease().isHeld()) {
      return null;
    }
    Entry<V> entry = results.getIfPresent(key);
    Stamps stamps = log.stamps();
    if (entry == null
        || entry.value == null
        || entry.expiresAt <= clock.millis()
        || !stamps.admits(entry.asOf, validity.required(stamps, key, entry.value))) {
      return null;
    }
    hits.increment();
    return entry.value;
  }

  /** To be called before the work begins. Gives what keeps its result. */
  public Consumer<V> expect(K key) {
    Position asOf = log.stamps().applied();
    long now = clock.millis();
    return result ->
        results
            .asMap()
            .merge(key, new Entry<>(result, asOf, now, now + lifeMillis), Entry::orNewer);
  }
}
