package dev.levee.http;

import dev.levee.http.RefusedToken.Reason;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jboss.logging.Logger;

/** Counts refused tokens by cause, and logs each cause now and then. It never sees a token. */
@Singleton
final class TokenRefusals {
  private record Tally(Counter count, AtomicLong loggedAt) {}

  private static final Logger LOG = Logger.getLogger("dev.levee");
  private static final long QUIET_NANOS = Duration.ofMinutes(10).toNanos();

  private final Map<Reason, Tally> tallies = new EnumMap<>(Reason.class);

  TokenRefusals(MeterRegistry meters) {
    for (Reason reason : Reason.values()) {
      tallies.put(
          reason,
          new Tally(
              meters.counter("levee.tokens.refused", "cause", reason.label()),
              new AtomicLong(System.nanoTime() - QUIET_NANOS)));
    }
  }

  void note(Reason reason) {
    Tally tally = Objects.requireNonNull(tallies.get(reason));
    tally.count().increment();
    long now = System.nanoTime();
    long last = tally.loggedAt().get();
    if (reason != Reason.EXPIRED
        && now - last >= QUIET_NANOS
        && tally.loggedAt().compareAndSet(last, now)) {
      LOG.infof("A token was refused: %s", reason.explanation);
    }
  }
}
