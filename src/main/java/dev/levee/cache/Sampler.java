package dev.levee.cache;

import com.google.common.collect.Maps;
import dev.levee.base.Loop;
import dev.levee.changes.Kind;
import dev.levee.changes.Lease;
import dev.levee.mysql.Source;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Walks round a cache, and compares a few entries at a time with MySQL. Confined to the {@link
 * Loop}.
 */
public final class Sampler<V> {
  /** How many entries were compared, and the ids of those that were wrong. */
  public record Findings(int checked, List<String> wrong) {}

  private static final int SAMPLE = 8;

  private final Kind kind;
  private final Cache<String, V> cache;
  private final Loop loop;
  private final Lease lease;
  private Iterator<Map.Entry<String, Entry<V>>> walk = Collections.emptyIterator();

  Sampler(Kind kind, Cache<String, V> cache, Loop loop, Lease lease) {
    this.kind = kind;
    this.cache = cache;
    this.loop = loop;
    this.lease = lease;
  }

  public Kind kind() {
    return kind;
  }

  public Uni<Findings> check(Source source) {
    if (!walk.hasNext()) {
      walk = cache.memory().asMap().entrySet().iterator();
    }
    Map<String, Entry<V>> sample = new HashMap<>();
    for (int i = 0; i < SAMPLE && walk.hasNext(); i++) {
      Map.Entry<String, Entry<V>> next = walk.next();
      if (wouldBeServed(next.getKey(), next.getValue())) {
        sample.put(next.getKey(), next.getValue());
      }
    }
    if (sample.isEmpty()) {
      return Uni.createFrom().item(new Findings(0, List.of()));
    }
    return cache
        .definition()
        .loader()
        .load(source, List.copyOf(sample.keySet()))
        .chain(
            truth -> {
              Map<String, Entry<V>> differing =
                  Maps.filterEntries(
                      sample,
                      copy -> !Objects.equals(copy.getValue().value, truth.get(copy.getKey())));
              // A change that the log did catch has outdated the entry one lease later.
              return loop.sleep(differing.isEmpty() ? Duration.ZERO : Lease.TERM)
                  .map(
                      ignored ->
                          new Findings(
                              sample.size(),
                              List.copyOf(
                                  Maps.filterEntries(
                                          differing,
                                          copy -> wouldBeServed(copy.getKey(), copy.getValue()))
                                      .keySet())));
            });
  }

  private boolean wouldBeServed(String id, Entry<V> entry) {
    return lease.isHeld() && cache.isUnchanged(id, entry);
  }
}
