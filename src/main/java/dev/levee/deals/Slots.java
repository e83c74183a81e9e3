package dev.levee.deals;

import dev.levee.base.Settings;
import dev.levee.http.Problem;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;

/**
 * The calendar of deals. A slot is named by the second at which it starts; the clock picks the
 * running one, so nothing has to happen at a boundary.
 */
@Singleton
public final class Slots {
  private final long seconds;

  Slots(Settings settings) {
    seconds = settings.dealsSlot.toSeconds();
  }

  public long running() {
    return at(System.currentTimeMillis());
  }

  long at(long millis) {
    return millis / 1000 / seconds * seconds;
  }

  long next(long slot) {
    return slot + seconds;
  }

  Duration length() {
    return Duration.ofSeconds(seconds);
  }

  long parse(String startsAt) {
    try {
      Instant start = OffsetDateTime.parse(startsAt).toInstant();
      if (start.getNano() == 0
          && start.getEpochSecond() >= 0
          && start.getEpochSecond() % seconds == 0) {
        return start.getEpochSecond();
      }
    } catch (DateTimeParseException expected) {
      // The same advice serves.
    }
    throw Problem.invalid(
        "startsAt",
        "must be the RFC 3339 time at which a slot starts, such as " + text(next(running())));
  }

  static String text(long second) {
    return Instant.ofEpochSecond(second).toString();
  }
}
