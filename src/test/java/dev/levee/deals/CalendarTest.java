package dev.levee.deals;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CalendarTest {
  private static final long[] LENGTHS = {2, 7, 300, 3600, 7200};

  @Test
  void changesLeaveThePastAndTheRunningSlotAloneAndSlotsNeverOverlap() {
    Random random = new Random(1);
    for (int history = 0; history < 200; history++) {
      long now = 1_800_000_000L + random.nextInt(100_000);
      Calendar calendar = Calendar.of(LENGTHS[random.nextInt(LENGTHS.length)]);
      for (int change = 0; change < 8; change++) {
        long length = LENGTHS[random.nextInt(LENGTHS.length)];
        long boundary = calendar.after(now);
        Calendar changed = calendar.changedAfter(now, length);

        for (long second : List.of(now - random.nextInt(10_000), now, boundary - 1)) {
          assertThat(changed.at(second)).isEqualTo(calendar.at(second));
          assertThat(changed.after(second)).isEqualTo(calendar.after(second));
        }
        assertThat(changed.at(boundary)).isEqualTo(boundary);
        assertThat(changed.after(boundary) % length).isZero();
        assertThat(changed.at(changed.after(boundary) - 1)).isEqualTo(boundary);
        calendar = changed;
        now += random.nextInt(random.nextBoolean() ? 10 : 10_000);
      }
    }
  }

  @Test
  void aChangeThatHasNotBegunCanBeTakenBack() {
    Calendar calendar = Calendar.of(7200);

    assertThat(calendar.changedAfter(100, 300).changedAfter(200, 7200)).isEqualTo(calendar);
  }
}
