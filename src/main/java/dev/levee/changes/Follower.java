package dev.levee.changes;

import dev.levee.base.Condition;
import dev.levee.base.Loop;
import dev.levee.base.ServerClock;
import dev.levee.base.Unavailable;
import dev.levee.mysql.Database;
import dev.levee.mysql.Lane;
import dev.levee.mysql.MysqlError;
import dev.levee.mysql.Primary;
import dev.levee.mysql.Sql;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the change log, and renews the lease whenever it has seen all of it.
 *
 * <p>It polls on a timer, so correctness needs no message; a writer's message only makes it poll
 * sooner. Confined to the {@link Loop}.
 */
@Singleton
public final class Follower {
  private static final Duration INTERVAL = Duration.ofMillis(100);

  /** Polls that follow each other with no gap starve the writers once there are many pods. */
  private static final long GAP_NANOS_PER_MEMBER = 500_000;

  private static final int PAGE = 5000;

  private final Loop loop;
  private final Lane lane;
  private final ChangeLog log;
  private final Members members;
  private final Capture capture;
  private final Inspector inspector;
  private final Primary primary;
  private final ServerClock clock;
  private final Condition condition = new Condition("The change log");
  private Runnable onHead = () -> {};
  private Runnable cancelTimer = () -> {};
  private boolean busy = true;
  private boolean woken;
  private long lastPoll = System.nanoTime();

  /** The start of the last call that left nothing pending. */
  private long drainedAt = System.nanoTime() - Lease.TERM.toNanos();

  private volatile long head;

  Follower(
      Loop loop,
      Database database,
      ChangeLog log,
      Members members,
      Capture capture,
      Inspector inspector,
      Primary primary,
      ServerClock clock,
      MeterRegistry meters) {
    this.loop = loop;
    this.lane = database.log;
    this.log = log;
    this.members = members;
    this.capture = capture;
    this.inspector = inspector;
    this.primary = primary;
    this.clock = clock;
    primary.onMove(log::abandon);

    Gauge.builder("levee.lease.held", () -> log.lease().isHeld() ? 1 : 0).register(meters);
    Gauge.builder("levee.log.lag", this::lag).register(meters);
  }

  /** Registers, and follows from then on. */
  public Uni<Void> start() {
    return loop.call(
        () ->
            inspector
                .begin()
                .chain(members::join)
                .invoke(this::run)
                .invoke(() -> inspector.start(this::wake)));
  }

  public long head() {
    return head;
  }

  /** How many changes the pod knows that it has yet to apply. */
  public long lag() {
    return Math.max(0, head - log.stamps().applied().seq());
  }

  public @Nullable String problem() {
    return Stream.of(capture.problem(), condition.problem(), inspector.problem())
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** Told whenever a poll has reached the head. */
  void onHead(Runnable listener) {
    onHead = listener;
  }

  /** Makes sure that a poll starts soon, and later than this call. */
  void wake() {
    if (!woken) {
      woken = true;
      if (!busy) {
        schedule();
      }
    }
  }

  boolean isWoken() {
    return woken;
  }

  private void schedule() {
    cancelTimer.run();
    long pause = woken ? GAP_NANOS_PER_MEMBER * members.all().size() : INTERVAL.toNanos();
    long delay = lastPoll + pause - System.nanoTime();
    if (delay <= 0 && woken) {
      run();
    } else {
      cancelTimer = loop.after(Duration.ofNanos(delay), this::run);
    }
  }

  private void run() {
    if (loop.isStopped()) {
      return;
    }
    busy = true;
    woken = false;
    long start = System.nanoTime();
    lastPoll = start;
    Position from = log.stamps().applied();

    Sql poll = Sql.of("CALL levee_poll_v3(?, ?, ?)", members.self(), from.seq(), PAGE);
    loop.background(
        () ->
            lane.execute(poll)
                .chain(page -> follow(page, from, start))
                .invoke(condition::mended)
                .replaceWithVoid()
                .onFailure()
                .call(this::failed)
                .eventually(
                    () -> {
                      busy = false;
                      schedule();
                    }));
  }

  private Uni<Void> failed(Throwable failure) {
    condition.failed(
        "cannot be read, so nothing is answered from memory unless marked stale: "
            + MysqlError.explain(failure));
    capture.noteFailure(failure);
    return loop.sleep(INTERVAL.dividedBy(2));
  }

  /**
   * {@code applied} is as of the poll's start: the pod's own commits may since have passed its
   * head.
   */
  private Uni<?> follow(List<Row> page, Position applied, long start) {
    if (page.isEmpty()) {
      throw new Unavailable("the head row is missing");
    }
    Row state = page.get(0);
    long epoch = state.getLong("epoch");
    head = state.getLong("head");
    clock.read(state.getLong("micros"), start);
    if (primary.found(state.getString("server")) || applied.epoch() != log.stamps().epoch()) {
      // The pod has left the log that it asked about.
      woken = true;
      return Uni.createFrom().voidItem();
    }
    if (!state.getBoolean("accepted")) {
      capture.repair();
      return Uni.createFrom().voidItem();
    }
    if (epoch < primary.epoch() || (epoch == applied.epoch() && head < applied.seq())) {
      return drawEpoch(epoch);
    }
    if (epoch != applied.epoch() || state.getLong("floor") > applied.seq()) {
      woken = true;
      return restart();
    }
    List<Commit> commits =
        page.stream()
            .filter(row -> row.getLong("seq") != null)
            .map(Commit::read)
            .sorted(Comparator.comparingLong(Commit::seq))
            .toList();
    if (!commits.isEmpty() && commits.get(commits.size() - 1).seq() > head) {
      return drawEpoch(epoch);
    }
    commits.forEach(log::apply);
    if (!commits.isEmpty() && log.stamps().applied().seq() < head) {
      woken = true;
      return Uni.createFrom().voidItem();
    }
    log.stamps().advance(head);
    onHead.run();
    if (!state.getBoolean("registered")) {
      woken = true;
      return members.register();
    }
    boolean waiting = state.getBoolean("waiting");
    long completeAt = waiting ? drainedAt : start;
    inspector.caughtUp(completeAt);
    log.lease().renew(completeAt, inspector.vouchedAt());
    return waiting && start - drainedAt > INTERVAL.toNanos() / 2
        ? sequence()
        : Uni.createFrom().voidItem();
  }

  /** MySQL has gone back in time, so a seq no longer says what a cache holds. */
  private Uni<?> drawEpoch(long replaced) {
    woken = true;
    return lane.execute(Sql.of("CALL levee_draw_epoch_v1(?, ?)", replaced, primary.epoch()));
  }

  private Uni<?> restart() {
    Sql start =
        Sql.of(
            "SELECT epoch, GREATEST(floor, seq - ?), @@server_uuid FROM head WHERE LOCATE(@@server_uuid, drawn_for) = 1",
            Commit.HISTORY);
    return lane.execute(start).invoke(rows -> rows.forEach(this::restartAt));
  }

  private void restartAt(Row start) {
    long epoch = start.getLong(0);
    if (!primary.found(start.getString(2)) && epoch >= primary.epoch()) {
      primary.follow(start.getString(2), epoch);
      log.restartAt(new Position(epoch, start.getLong(1)));
    }
  }

  /** Numbers what other writers have committed. The poll after it can then renew the lease. */
  private Uni<?> sequence() {
    long start = System.nanoTime();
    woken = true;
    return Receipt.sequence(lane, log)
        .invoke(
            receipt -> {
              if (receipt.drained()) {
                drainedAt = start;
              }
            });
  }
}
