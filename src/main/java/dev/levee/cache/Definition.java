package dev.levee.cache;

import dev.levee.changes.Stamps;
import java.util.function.ToIntFunction;

/**
 * All that a feature says of a cache.
 *
 * @param percent its share of the pod's cache memory
 * @param validity which changes outdate a key
 * @param weigher the bytes that a value takes
 */
public record Definition<K, V>(
    String name, int percent, Validity<K> validity, Loader<K, V> loader, ToIntFunction<V> weigher) {
  /** The last change that an entry for the key must have seen. */
  public interface Validity<K> {
    long required(Stamps stamps, K key);
  }
}
