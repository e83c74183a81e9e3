package dev.levee.base;

import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.LongSupplier;

/**
 * MySQL's time, which all pods go by, so that one whose own clock is wrong expires no hold early
 * and sells no slot out of turn. Between two readings it runs on the monotonic clock. Any thread
 * may read it; the {@link Loop} sets it.
 */
@Singleton
public final class ServerClock {
  private final LongSupplier ticker;
  private volatile long offsetNanos;

  @Inject
  ServerClock() {
    this(System::nanoTime, Instant.now());
  }

  ServerClock(LongSupplier ticker, Instant guess) {
    this.ticker = ticker;
    offsetNanos = ChronoUnit.NANOS.between(Instant.EPOCH, guess) - ticker.getAsLong();
  }

  /** Since the Unix epoch. */
  public long millis() {
    return (ticker.getAsLong() + offsetNanos) / 1_000_000;
  }

  /**
   * MySQL has just answered with this time, which it read at some moment since it was asked. The
   * clock moves only as far as it must to agree, so a slow answer does not disturb it.
   */
  public void read(long micros, long askedAt) {
    long nanos = micros * 1000;
    offsetNanos = Math.max(nanos - ticker.getAsLong(), Math.min(offsetNanos, nanos - askedAt));
  }
}
