package dev.levee.changes;

import dev.levee.mysql.Primary;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * A pod's right to answer from memory.
 *
 * <p>It runs from the <em>start</em> of a poll that saw every change committed before it, so
 * however long that poll or the pod was held up, whatever the pod has missed was committed less
 * than {@link #TERM} ago. A writer that cannot hear from the pod therefore only has to wait that
 * long. It also ends {@link Primary#TRUSTED} after the start of the last inspection, which found
 * that the log had all changes, and the server was the primary.
 */
public final class Lease {
  public static final Duration TERM = Duration.ofMillis(500);

  private static final long TERM_NANOS = TERM.toNanos();

  private final LongSupplier ticker;
  private volatile long confirmedAt;
  private volatile long endsAt;
  private volatile boolean surrendered;

  Lease(LongSupplier ticker) {
    this.ticker = ticker;
    confirmedAt = ticker.getAsLong() - TimeUnit.DAYS.toNanos(365);
    endsAt = confirmedAt;
  }

  public boolean isHeld() {
    return !surrendered && ticker.getAsLong() - endsAt < 0;
  }

  /** How long ago the pod last knew of every change. */
  public Duration sinceConfirmed() {
    return Duration.ofNanos(ticker.getAsLong() - confirmedAt);
  }

  /** For good: a pod that leaves the members is no longer waited for. */
  public void surrender() {
    surrendered = true;
  }

  /** Until the next renewal. */
  void revoke() {
    endsAt = confirmedAt;
  }

  void renew(long pollStart, long inspectionStart) {
    long trustEnds = inspectionStart + Primary.TRUSTED.toNanos();
    long ends = pollStart + TERM_NANOS - trustEnds < 0 ? pollStart + TERM_NANOS : trustEnds;
    if (ends - endsAt > 0) {
      confirmedAt = ends - TERM_NANOS;
      endsAt = ends;
    }
  }
}
