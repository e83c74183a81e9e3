package dev.levee.cache;

import java.util.Map;

/**
 * What a read that is bounded in bytes has brought. A key in neither map does not exist.
 *
 * @param oversized the bytes of each value that is larger than its share
 */
public record Portion<K, V>(Map<K, V> values, Map<K, Integer> oversized) {
  public static final int UNLIMITED = Integer.MAX_VALUE;

  /** So few documents fit a read even at their largest, which is 128 KB. */
  static final int FEW = 16;

  private static final int BYTES = 2 << 20;

  public static <K, V> Portion<K, V> whole(Map<K, V> values) {
    return new Portion<>(values, Map.of());
  }

  /** The bytes that each of so many documents may take in one read. */
  public static int share(int documents) {
    return documents <= FEW ? UNLIMITED : BYTES / documents;
  }
}
