package dev.levee.faults;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** A broken rule, and the {@link System#nanoTime} at which it broke. */
record Finding(Rule rule, long at, String detail) {
  enum Rule {
    FRESH(true),
    ANY_WRITER(true),
    NEVER_OVERSOLD(true),
    /** An answer that no outage excuses, such as a 500 or a value that nobody wrote. */
    WELL_FORMED(true),
    AVAILABLE(false),
    BOUNDED_LOAD(false),
    RECOVERS(false);

    /** A safety rule holds however slow the machine is. The others have deadlines. */
    final boolean safety;

    Rule(boolean safety) {
      this.safety = safety;
    }
  }

  @Override
  public String toString() {
    Instant time = Instant.now().minusNanos(System.nanoTime() - at).truncatedTo(ChronoUnit.MILLIS);
    return time + " " + rule + ": " + detail;
  }
}
