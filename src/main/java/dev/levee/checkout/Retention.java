package dev.levee.checkout;

import dev.levee.base.Loop;
import dev.levee.base.ServerClock;
import dev.levee.base.Settings;
import dev.levee.mysql.Database;
import dev.levee.mysql.Lane;
import dev.levee.mysql.Sql;
import io.quarkus.runtime.Startup;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;

/** Deletes what is over and older than {@code LEVEE_RETENTION}, in steps. */
@Singleton
@Startup
final class Retention {
  private static final Duration PAUSE = Duration.ofSeconds(10);

  /** As after DELETE FROM, each by an index, with a mark for the time in milliseconds. */
  private static final List<String> OLD_ROWS =
      List.of(
          "reservations WHERE status IN ('fulfilled', 'cancelled', 'expired') AND expires_at < ?",
          "adjustments WHERE n < (SELECT n + 1000 FROM (SELECT MIN(n) AS n FROM adjustments) oldest) AND created_at < ?",
          "deal_items WHERE starts_at < ? DIV 1000",
          "deal_slots WHERE starts_at < ? DIV 1000",
          "deal_sales WHERE starts_at < ? DIV 1000");

  Retention(Loop loop, Database database, ServerClock clock, Settings settings) {
    settings.retention.ifPresent(
        kept ->
            loop.everyInSteps(
                PAUSE, () -> step(database.chores, clock.millis() - kept.toMillis())));
  }

  /** Answers whether there is more. */
  private static Uni<Boolean> step(Lane lane, long before) {
    return Multi.createFrom()
        .iterable(OLD_ROWS)
        .onItem()
        .transformToUniAndConcatenate(rows -> lane.deleteSome(Sql.of(rows, before)))
        .collect()
        .asList()
        .map(more -> more.contains(true));
  }
}
