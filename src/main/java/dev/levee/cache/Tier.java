package dev.levee.cache;

import io.smallrye.mutiny.Uni;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What stands between a pod's memory and MySQL. It never fails on its own account. */
public interface Tier<K, V> {
  /** An entry and where it was found. */
  record Found<V>(Entry<V> entry, Origin origin) {}

  /** A copy that may be of any age, or null. */
  Uni<@Nullable Entry<V>> look(K key);

  /** In a tier of values that may be large, fails with {@link Oversized} unless {@code whole}. */
  default Uni<@Nullable Entry<V>> look(K key, boolean whole) {
    return look(key);
  }

  /** A copy that meets the demand, or else the result of the load. */
  default Uni<Found<V>> obtain(Demand<K> demand, Supplier<Uni<Found<V>>> load) {
    return look(demand.key(), demand.whole())
        .chain(
            copy ->
                copy != null && demand.isMetBy(copy)
                    ? Uni.createFrom().item(new Found<>(copy, Origin.REDIS))
                    : load.get());
  }

  /** For data that changes too often to be worth sharing. */
  static <K, V> Tier<K, V> none() {
    return key -> Uni.createFrom().nullItem();
  }
}
