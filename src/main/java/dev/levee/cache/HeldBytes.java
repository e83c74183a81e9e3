package dev.levee.cache;

import dev.levee.base.Loop;
import java.util.HashMap;
import java.util.Map;

/**
 * Bounds what reads of many keys hold while they wait for the rest, since a cache that drops a
 * document frees nothing until they end. A document counts once, however many hold it. The last
 * fifth is kept for reads of ordinary size. Confined to the {@link Loop}.
 */
final class HeldBytes {
  private static final int ORDINARY = 2 << 20;

  private static final class Document {
    int bytes;
    int holders;
  }

  private final long most;
  private final Map<Object, Document> documents = new HashMap<>();
  private long held;

  HeldBytes(long most) {
    this.most = most;
  }

  long held() {
    return held;
  }

  /** What one read holds. */
  final class Account {
    private final Map<Object, Integer> own = new HashMap<>();
    private long documentBytes;
    private long overhead;

    /** Whether it has added to the total since it was last found to fit. */
    private boolean grown;

    /** Holding the same key again can only raise its size. */
    void hold(Object key, int bytes) {
      Document document = documents.computeIfAbsent(key, ignored -> new Document());
      Integer before = own.get(key);
      if (before == null) {
        document.holders++;
        before = 0;
      }
      own.put(key, Math.max(before, bytes));
      documentBytes += Math.max(0, bytes - before);
      grown |= bytes > document.bytes;
      held += Math.max(0, bytes - document.bytes);
      document.bytes = Math.max(document.bytes, bytes);
    }

    /** Bytes that no other read shares. */
    void charge(int bytes) {
      grown = true;
      overhead += bytes;
      held += bytes;
    }

    /** A read that does not fit must close its account. What others take later leaves it be. */
    boolean fits() {
      grown &= held > (documentBytes + overhead <= ORDINARY ? most : most - most / 5);
      return !grown;
    }

    void close() {
      for (Object key : own.keySet()) {
        documents.computeIfPresent(
            key,
            (same, document) -> {
              if (--document.holders > 0) {
                return document;
              }
              held -= document.bytes;
              return null;
            });
      }
      held -= overhead;
      own.clear();
      documentBytes = 0;
      overhead = 0;
      grown = false;
    }
  }
}
