package dev.levee.deals;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSortedMap;
import dev.levee.base.Loop;
import dev.levee.base.ServerClock;
import dev.levee.base.Settings;
import dev.levee.base.Unavailable;
import dev.levee.http.Problem;
import dev.levee.mysql.Database;
import dev.levee.mysql.Lane;
import dev.levee.mysql.Source;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jboss.logging.Logger;

/**
 * The calendar of deals, which all pods share through MySQL. Its clock picks the running slot, so
 * nothing has to happen at a boundary.
 *
 * <p>Pods that disagreed on a slot would each sell its quota. So a pod that starts with another
 * length only has it take effect at a boundary that is some seconds away, and a pod that has not
 * read the calendar within that notice of a boundary reads it before it sells.
 */
@Singleton
public final class Slots {
  /**
   * {@code until} is the first second at which a change that the reading missed can take effect.
   */
  private record Reading(Calendar calendar, long until) {}

  private static final Logger LOG = Logger.getLogger(Slots.class);
  private static final Duration NOTICE = Duration.ofSeconds(4);

  /** Allows for the pods' readings of MySQL's clock to differ. */
  private static final Duration TRUSTED = NOTICE.minusSeconds(1);

  private static final Duration PAUSE = Duration.ofSeconds(1);
  private static final Sql SELECT =
      Sql.of("SELECT since, seconds FROM deal_calendar ORDER BY since");

  private final ServerClock clock;
  private final Lane lane;
  private final long wanted;
  private volatile Reading reading;

  Slots(Loop loop, Database database, ServerClock clock, Settings settings) {
    this.clock = clock;
    lane = database.chores;
    wanted = settings.dealsSlot.toSeconds();
    reading = new Reading(Calendar.of(wanted), 0);
    loop.every(PAUSE, () -> read(lane));
  }

  /** At start-up: has the shop go over to this pod's length, unless it has that already. */
  public Uni<Void> agree() {
    return lane.select(Sql.of("INSERT IGNORE INTO deal_calendar VALUES (0, ?)", wanted))
        .chain(() -> lane.transaction(true, this::propose))
        .chain(() -> read(lane));
  }

  private Uni<?> propose(Transaction transaction) {
    return transaction
        .select(transaction.locking(SELECT))
        .map(Slots::calendar)
        .invoke(
            present -> {
              Calendar changed = present.changedAfter(secondIn(NOTICE), wanted);
              if (!changed.equals(present)) {
                Map.Entry<Long, Long> last = requireNonNull(changed.lengths().lastEntry());
                transaction.queue(
                    Sql.of(
                        "DELETE FROM deal_calendar WHERE since >= ?; INSERT INTO deal_calendar VALUES (?, ?)",
                        last.getKey(),
                        last.getKey(),
                        wanted));
                LOG.infof(
                    "Deal slots are %d seconds long from %s on.", wanted, text(last.getKey()));
              }
            })
        .chain(() -> transaction.select(Sql.of("COMMIT; SELECT 1; COMMIT")));
  }

  /** Whether {@link #running} is sure to be what every other pod says. */
  boolean isKnown() {
    return secondIn(Duration.ZERO) < reading.until();
  }

  /** Makes sure of that. */
  public Uni<Void> know(Source source) {
    return isKnown() ? Uni.createFrom().voidItem() : read(source);
  }

  /** The lock waits for a change that is being made. */
  private Uni<Void> read(Source source) {
    long trusted = secondIn(TRUSTED);
    return source
        .select(Sql.of("? FOR SHARE", SELECT))
        .map(Slots::calendar)
        .invoke(calendar -> reading = new Reading(calendar, calendar.after(trusted)))
        .replaceWithVoid();
  }

  private static Calendar calendar(List<Row> rows) {
    if (rows.isEmpty()) {
      throw new Unavailable("The calendar of deals is being restored.");
    }
    return new Calendar(
        rows.stream()
            .collect(
                ImmutableSortedMap.toImmutableSortedMap(
                    Comparator.<Long>naturalOrder(),
                    row -> row.getLong(0),
                    row -> row.getLong(1))));
  }

  private long secondIn(Duration time) {
    return (clock.millis() + time.toMillis()) / 1000;
  }

  public long running() {
    return at(clock.millis());
  }

  long at(long millis) {
    return reading.calendar().at(millis / 1000);
  }

  public long next(long slot) {
    return reading.calendar().after(slot);
  }

  Duration length() {
    return Duration.ofSeconds(reading.calendar().lengthAt(running()));
  }

  long parse(String startsAt) {
    try {
      Instant start = OffsetDateTime.parse(startsAt).toInstant();
      if (start.getNano() == 0
          && start.getEpochSecond() >= 0
          && reading.calendar().at(start.getEpochSecond()) == start.getEpochSecond()) {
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
