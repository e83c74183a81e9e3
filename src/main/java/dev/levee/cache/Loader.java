package dev.levee.cache;

import dev.levee.mysql.Source;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;

/** Reads many keys at once. A key that it leaves out does not exist. */
public interface Loader<K, V> {
  Uni<Map<K, V>> load(Source source, List<K> keys);

  /** May leave in MySQL the values of more than {@code share} bytes. */
  default Uni<Portion<K, V>> load(Source source, List<K> keys, int share) {
    return load(source, keys).map(Portion::whole);
  }

  /** For values that may be large. */
  interface Bounded<K, V> extends Loader<K, V> {
    @Override
    Uni<Portion<K, V>> load(Source source, List<K> keys, int share);

    @Override
    default Uni<Map<K, V>> load(Source source, List<K> keys) {
      return load(source, keys, Portion.UNLIMITED).map(Portion::values);
    }
  }
}
