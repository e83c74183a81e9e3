package dev.levee.cache;

import dev.levee.changes.Position;
import org.jspecify.annotations.Nullable;

/**
 * A loaded value with its stamp.
 *
 * <p>Times are on MySQL's clock, since entries pass between pods. They decide only when to load
 * again, never whether an entry is fresh.
 */
public final class Entry<V> {
  /** Null if there is no such thing. */
  final @Nullable V value;

  final Position asOf;
  final long loadedAt;
  final long expiresAt;

  /** Since the hot set last looked. Threads may lose each other's counts, which does no harm. */
  int reads;

  /** Whether the hot set has it in its queue. */
  boolean queued;

  public Entry(@Nullable V value, Position asOf, long loadedAt, long expiresAt) {
    this.value = value;
    this.asOf = asOf;
    this.loadedAt = loadedAt;
    this.expiresAt = expiresAt;
  }

  /** Of two entries for one key, the one to keep. */
  Entry<V> orNewer(Entry<V> other) {
    return asOf.reaches(other.asOf) && asOf.seq() > other.asOf.seq() ? this : other;
  }
}
