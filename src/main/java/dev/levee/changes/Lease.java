package dev.levee.changes;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * A pod's right to answer from memory.
 *
 * <p>It runs from the <em>start</em> of a poll that saw every change committed before it, so
 * however long that poll or the pod was held up, whatever the pod has missed was committed less
 * than {@link #TERM} ago. A writer that cannot hear from the pod therefore only has to wait that
 * long.
 */
public final class Lease {
  public static final Duration TERM = Duration.ofMillis(500);

  private static final long TERM_NANOS = TERM.toNanos();

  private final LongSupplier ticker;
  private volatile long confirmedAt;
  private volatile boolean surrendered;

  Lease(LongSupplier ticker) {
    this.ticker = ticker;
    confirmedAt = ticker.getAsLong() - TimeUnit.DAYS.toNanos(365);
  }

  public boolean isHeld() {
    return !surrendered && ticker.getAsLong() - confirmedAt < TERM_NANOS;
  }

  /** How long ago the pod last knew of every change. */
  public Duration sinceConfirmed() {
    return Duration.ofNanos(ticker.getAsLong() - confirmedAt);
  }

  /** For good: a pod that leaves the members is no longer waited for. */
  public void surrender() {
    surrendered = true;
  }

  void renew(long pollStart) {
    if (pollStart - confirmedAt > 0) {
      confirmedAt = pollStart;
    }
  }
}
