package dev.levee.base;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ServerClockTest {
  private static final long MILLI = 1_000_000;
  private static final long SERVER_AT_ZERO = 1_800_000_000_000L;

  private long now;

  @Test
  void isNeverFurtherOutThanItsQuickestReading() {
    Random random = new Random(1);
    for (int history = 0; history < 100; history++) {
      now = 0;
      ServerClock clock =
          new ServerClock(
              () -> now,
              Instant.ofEpochMilli(SERVER_AT_ZERO).plusSeconds(random.nextInt(200_000) - 100_000));
      long quickest = Long.MAX_VALUE;
      for (int reading = 0; reading < 50; reading++) {
        long askedAt = now;
        now += random.nextInt(600) * MILLI;
        long micros = SERVER_AT_ZERO * 1000 + now / 1000;
        now += random.nextInt(600) * MILLI;
        quickest = Math.min(quickest, (now - askedAt) / MILLI);

        clock.read(micros, askedAt);

        assertThat(Math.abs(clock.millis() - SERVER_AT_ZERO - now / MILLI))
            .isLessThanOrEqualTo(quickest);
      }
    }
  }
}
