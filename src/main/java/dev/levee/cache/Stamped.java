package dev.levee.cache;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import dev.levee.changes.Position;
import org.jspecify.annotations.Nullable;

/** The text that goes before a value in Redis. Scripts read its first two numbers. */
public record Stamped(Position asOf, long loadedAt, long expiresAt) {
  private static final Splitter WORDS = Splitter.on(' ');

  public String text() {
    return asOf.epoch() + " " + asOf.seq() + " " + loadedAt + " " + expiresAt;
  }

  /** Null for text that Levee did not write. */
  public static @Nullable Stamped parse(String text) {
    long[] numbers = new long[4];
    int count = 0;
    for (String word : WORDS.split(text)) {
      Long number = Longs.tryParse(word);
      if (number == null || count == numbers.length) {
        return null;
      }
      numbers[count++] = number;
    }
    return count == numbers.length
        ? new Stamped(new Position(numbers[0], numbers[1]), numbers[2], numbers[3])
        : null;
  }

  public <V> Entry<V> on(V value) {
    return new Entry<>(value, asOf, loadedAt, expiresAt);
  }
}
