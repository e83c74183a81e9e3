package dev.levee.cache;

import dev.levee.base.ServerClock;
import dev.levee.changes.Position;

/**
 * What a reader needs of an entry. Readers with the same demand can share one load.
 *
 * @param required the key's last change, as known when the reader arrived
 * @param milliseconds how much life the entry must have left, which is more than none for a refresh
 * @param whole whether the value is wanted however large it is, and never {@link Oversized}
 */
public record Demand<K>(
    K key, Position required, long milliseconds, boolean whole, ServerClock clock) {
  public boolean isMetBy(Entry<?> entry) {
    return entry.asOf.reaches(required) && entry.expiresAt - clock.millis() > milliseconds;
  }
}
