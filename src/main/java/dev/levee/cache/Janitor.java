package dev.levee.cache;

import static java.util.Objects.requireNonNull;

import dev.levee.base.Loop;
import dev.levee.changes.ChangeLog;
import dev.levee.changes.Kind;
import dev.levee.changes.Position;
import dev.levee.changes.Stamps;
import dev.levee.mysql.Lane;
import dev.levee.mysql.Sql;
import dev.levee.redis.Redis;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * Deletes each changed key from Redis, at once and again a second later, and trims the log.
 *
 * <p>Its cursors are in MySQL and move only when Redis has done the work, so the log is a retry
 * queue that holds each key once and outlasts any outage. That frees memory and erases deleted
 * users. Freshness does not depend on it. Confined to the {@link Loop}.
 */
final class Janitor {
  private static final int PAGE = 1000;
  private static final Duration PAUSE = Duration.ofMillis(200);
  private static final Duration TRIM_PAUSE = Duration.ofSeconds(10);
  private static final long SHORTEST_RETENTION_SECONDS = 60;

  private final Lane lane;
  private final Redis redis;
  private final ChangeLog log;
  private final Map<Kind, RedisTier> tiers = new EnumMap<>(Kind.class);

  Janitor(Loop loop, Lane lane, Redis redis, ChangeLog log, Duration ttl) {
    this.lane = lane;
    this.redis = redis;
    this.log = log;
    for (Pass pass : List.of(new Pass(0), new Pass(1))) {
      loop.every(PAUSE, () -> Loop.repeat(pass::sweepPage));
    }
    // By then, whatever the oldest row outdated has expired from Redis.
    Sql trim =
        Sql.of(
            "CALL levee_trim_v1(?)",
            Math.max(SHORTEST_RETENTION_SECONDS, Caches.withMostJitter(ttl.toSeconds()) + 1));
    loop.every(
        TRIM_PAUSE,
        () ->
            Loop.repeat(
                () ->
                    lane.select(trim)
                        .map(rows -> rows.get(0).getBoolean(0))
                        .call(() -> loop.sleep(Duration.ofMillis(10)))));
  }

  void serve(Kind kind, RedisTier tier) {
    tiers.put(kind, tier);
  }

  Uni<Void> erase(Kind kind, String id) {
    return requireNonNull(tiers.get(kind))
        .sweep(List.of(new RedisTier.Change(id, log.stamps().applied())));
  }

  /** One of the two trips through the log. */
  private final class Pass {
    private final int delaySeconds;

    /** Spares MySQL the question while nothing changes. */
    private Position done = new Position(0, 0);

    Pass(int delaySeconds) {
      this.delaySeconds = delaySeconds;
    }

    Uni<Boolean> sweepPage() {
      Stamps stamps = log.stamps();
      Position applied = stamps.applied();
      Position due =
          new Position(
              applied.epoch(), tiers.keySet().stream().mapToLong(stamps::latest).max().orElse(0));
      if (done.reaches(due) || !redis.isUp() || !log.lease().isHeld()) {
        return Uni.createFrom().item(false);
      }
      Sql page =
          Sql.of(
              """
          SELECT kind, id, seq, at <= NOW(3) - INTERVAL ? SECOND FROM changes
           WHERE seq > (SELECT seq FROM janitor WHERE delay_seconds = ?) ORDER BY seq LIMIT ?""",
              delaySeconds,
              delaySeconds,
              PAGE);
      return lane.select(page)
          .chain(
              rows -> {
                List<Row> ripe = rows.stream().takeWhile(row -> row.getBoolean(3)).toList();
                return sweep(ripe, applied.epoch())
                    .map(
                        ignored -> {
                          if (ripe.size() == rows.size() && rows.size() < PAGE) {
                            done = applied;
                          }
                          return ripe.size() == PAGE;
                        });
              });
    }

    private Uni<?> sweep(List<Row> rows, long epoch) {
      if (rows.isEmpty()) {
        return Uni.createFrom().voidItem();
      }
      List<Uni<Void>> sweeps = new ArrayList<>();
      tiers.forEach(
          (kind, tier) ->
              sweeps.add(
                  tier.sweep(
                      rows.stream()
                          .filter(row -> Kind.labelled(row.getString(0)) == kind)
                          .map(
                              row ->
                                  new RedisTier.Change(
                                      row.getString(1), new Position(epoch, row.getLong(2))))
                          .toList())));
      Sql advance =
          Sql.of(
              "UPDATE janitor SET seq = GREATEST(seq, ?) WHERE delay_seconds = ?",
              rows.get(rows.size() - 1).getLong(2),
              delaySeconds);
      return Uni.join().all(sweeps).andFailFast().chain(() -> lane.execute(advance));
    }
  }
}
