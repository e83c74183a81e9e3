package dev.levee.cache;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a cache says of a key.
 *
 * @param value null if there is no such thing
 * @param age for a stale copy, the seconds since it was last known to be right
 */
public record Answer<V>(@Nullable V value, Origin origin, long age) {
  /** Of this answer and the others, the one that speaks for a response made of them all. */
  public Answer<?> orWorse(List<? extends Answer<?>> others) {
    Answer<?> worst = this;
    for (Answer<?> other : others) {
      if (other.origin.compareTo(worst.origin) > 0 || other.age > worst.age) {
        worst = other;
      }
    }
    return worst;
  }
}
