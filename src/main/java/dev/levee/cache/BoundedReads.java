package dev.levee.cache;

import dev.levee.base.Batcher;
import dev.levee.base.Loop;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;

/**
 * Batches of reads whose answers are bounded in bytes, though no size is known beforehand.
 *
 * <p>Each key of a batch has an equal {@link Portion#share}, and for a larger value the server
 * sends only the size. So small documents take one round trip however many they are, and so does a
 * lone large one. The others are asked for again, whole, a few at a time and in a queue of their
 * own, where they hold up no small one. Confined to the {@link Loop}.
 */
final class BoundedReads<K, V> {
  /** Answers each key in order, with its value or with {@link Oversized}. */
  interface Server<K, V> {
    Uni<List<Future<V>>> read(List<K> keys, int share);
  }

  private final Batcher<K, Future<V>> ordinary;
  private final Batcher<K, Future<V>> large;

  BoundedReads(Loop loop, Batcher.Limits limits, Server<K, V> server) {
    Function<List<K>, Uni<List<Future<V>>>> send =
        keys -> server.read(keys, Portion.share(keys.size()));
    ordinary = new Batcher<>(loop, limits, send);
    large = new Batcher<>(loop, new Batcher.Limits(Portion.FEW, 1, limits.waiting()), send);
  }

  /** May fail with {@link Oversized}, unless the value is asked for whole. */
  Uni<V> read(K key, boolean whole) {
    return (whole ? large : ordinary).add(key).chain(UniHelper::toUni);
  }
}
