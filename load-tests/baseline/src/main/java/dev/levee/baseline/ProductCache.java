package dev.levee.baseline;

import org.jspecify.annotations.Nullable;

/** Holds encoded JSON, so that a hit costs no serialisation. */
interface ProductCache {
  byte @Nullable [] get(String id);

  void put(String id, byte[] json);

  void evict(String id);
}
