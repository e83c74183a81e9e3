package dev.levee.http;

import dev.levee.base.Unavailable;
import java.util.concurrent.atomic.AtomicLong;

/** Bounds the bytes of large request bodies that a pod holds. Any thread may use it. */
final class Budget {
  /** Smaller bodies are not counted, so they are never refused for the sake of large ones. */
  static final int SMALL = 64 * 1024;

  private final long most = Runtime.getRuntime().maxMemory() / 8;
  private final AtomicLong held = new AtomicLong();

  /** One body alone is always let through. */
  boolean tryTake(int bytes) {
    long before = held.getAndAdd(bytes);
    if (before > 0 && before + bytes > most) {
      giveBack(bytes);
      return false;
    }
    return true;
  }

  void giveBack(int bytes) {
    held.addAndGet(-bytes);
  }

  static Unavailable spent() {
    return new Unavailable("Too many large bodies are under way on this pod.");
  }
}
