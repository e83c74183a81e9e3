package dev.levee.cache;

import dev.levee.mysql.Source;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;

/** Reads many keys at once. A key that it leaves out does not exist. */
public interface Loader<K, V> {
  Uni<Map<K, V>> load(Source source, List<K> keys);
}
