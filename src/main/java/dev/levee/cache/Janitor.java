package dev.levee.cache;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.levee.base.Loop;
import dev.levee.changes.ChangeLog;
import dev.levee.changes.Commit;
import dev.levee.changes.Kind;
import dev.levee.changes.Position;
import dev.levee.mysql.Lane;
import dev.levee.mysql.Sql;
import dev.levee.redis.Redis;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Deletes each changed key from Redis, at once and again a second later, and trims the log.
 *
 * <p>Its cursors are in MySQL and move only when Redis has done the work, so the log is a retry
 * queue that outlasts any outage, and a key that changed many times in a page is deleted once. That
 * frees memory and erases deleted users. Freshness does not depend on it. Confined to the {@link
 * Loop}.
 */
final class Janitor {
  private static final int PAGE = 5000;
  private static final int KEYS_PER_COMMAND = 500;
  private static final Duration PAUSE = Duration.ofMillis(250);
  private static final Duration TRIM_PAUSE = Duration.ofSeconds(10);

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
            "CALL levee_trim_v1(?, ?)", Caches.withMostJitter(ttl.toSeconds()) + 1, Commit.HISTORY);
    loop.everyInSteps(TRIM_PAUSE, () -> lane.select(trim).map(rows -> rows.get(0).getBoolean(0)));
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
    private Position done = Position.NOWHERE;

    private long advancedAt = System.nanoTime();

    Pass(int delaySeconds) {
      this.delaySeconds = delaySeconds;
    }

    /** Answers whether more is due. */
    Uni<Boolean> sweepPage() {
      Position applied = log.stamps().applied();
      if (done.reaches(applied) || !redis.isUp() || !log.isInOrder()) {
        return Uni.createFrom().item(false);
      }
      if (hasNothingToSweep(applied)) {
        // Only trimming waits for the cursor then, and each move is a flush to disk.
        return System.nanoTime() - advancedAt < TRIM_PAUSE.toNanos()
            ? Uni.createFrom().item(false)
            : advance(applied).replaceWith(false);
      }
      Sql page =
          Sql.of(
              """
          SELECT MIN(c.seq) INTO @levee_next FROM changes c
           WHERE c.seq > (SELECT seq FROM janitor WHERE delay_seconds = ?);
          SELECT seq, changed, at <= NOW(3) - INTERVAL ? SECOND AS ripe FROM changes
           WHERE seq BETWEEN @levee_next AND @levee_next + ? ORDER BY seq""",
              delaySeconds,
              delaySeconds,
              PAGE);
      return lane.select(page)
          .chain(
              rows -> {
                List<Commit> ripe =
                    rows.stream()
                        .takeWhile(row -> row.getBoolean("ripe"))
                        .map(Commit::read)
                        .toList();
                if (ripe.isEmpty()) {
                  done = rows.isEmpty() ? applied : done;
                  return Uni.createFrom().item(false);
                }
                Position end = new Position(applied.epoch(), ripe.get(ripe.size() - 1).seq());
                return sweep(ripe, end)
                    .replaceWith(ripe.size() == rows.size() && !end.reaches(applied));
              });
    }

    /** Stock and quotas, which are most of the log during a sale, are not in Redis. */
    private boolean hasNothingToSweep(Position applied) {
      return done.epoch() == applied.epoch()
          && tiers.keySet().stream().allMatch(kind -> log.stamps().latest(kind) <= done.seq());
    }

    private Uni<?> sweep(List<Commit> commits, Position end) {
      Map<Commit.Change, Long> latest = new HashMap<>();
      commits.forEach(
          commit -> commit.changes().forEach(change -> latest.put(change, commit.seq())));
      List<Uni<Void>> sweeps = new ArrayList<>();
      tiers.forEach(
          (kind, tier) -> {
            List<RedisTier.Change> changes =
                latest.entrySet().stream()
                    .filter(change -> change.getKey().kind() == kind)
                    .map(
                        change ->
                            new RedisTier.Change(
                                change.getKey().id(), new Position(end.epoch(), change.getValue())))
                    .toList();
            Lists.partition(changes, KEYS_PER_COMMAND)
                .forEach(part -> sweeps.add(Uni.createFrom().deferred(() -> tier.sweep(part))));
          });
      return Loop.inTurn(sweeps, sweep -> sweep).chain(() -> advance(end));
    }

    private Uni<?> advance(Position end) {
      Sql advance =
          Sql.of(
              "UPDATE janitor SET seq = GREATEST(seq, ?) WHERE delay_seconds = ? AND (SELECT epoch FROM head) = ?",
              end.seq(),
              delaySeconds,
              end.epoch());
      return lane.execute(advance)
          .invoke(
              () -> {
                done = end;
                advancedAt = System.nanoTime();
              });
    }
  }
}
