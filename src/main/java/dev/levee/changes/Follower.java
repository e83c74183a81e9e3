package dev.levee.changes;

import dev.levee.base.Condition;
import dev.levee.base.Loop;
import dev.levee.base.Unavailable;
import dev.levee.mysql.Database;
import dev.levee.mysql.Lane;
import dev.levee.mysql.MysqlError;
import dev.levee.mysql.Sql;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows the change log, and renews the lease whenever it has seen all of it.
 *
 * <p>It polls on a timer, so correctness needs no message; a writer's message only makes it poll
 * sooner. Confined to the {@link Loop}.
 */
@Singleton
public final class Follower {
  /**
   * Looking the triggers up is most of a poll's cost, so polls rely on the last look for this long.
   * With a lease on top, it must stay below the second within which any writer's change shows.
   */
  static final Duration TRIGGERS_TRUSTED = Duration.ofMillis(350);

  private static final Duration INTERVAL = Duration.ofMillis(100);

  /** Polls that follow each other with no gap starve the writers once there are many pods. */
  private static final long GAP_NANOS_PER_MEMBER = 500_000;

  private static final int PAGE = 5000;

  private final Loop loop;
  private final Lane lane;
  private final ChangeLog log;
  private final Members members;
  private final Capture capture;
  private final Condition condition = new Condition("The change log");
  private Runnable onHead = () -> {};
  private Runnable cancelTimer = () -> {};
  private boolean busy = true;
  private boolean woken;
  private long lastPoll = System.nanoTime();

  /** The start of the last call that left nothing pending. */
  private long drainedAt = System.nanoTime() - Lease.TERM.toNanos();

  /** The start of the last poll that found the triggers in place. */
  private long identifiedAt = System.nanoTime() - Lease.TERM.toNanos();

  private volatile long head;

  Follower(
      Loop loop,
      Database database,
      ChangeLog log,
      Members members,
      Capture capture,
      MeterRegistry meters) {
    this.loop = loop;
    this.lane = database.log;
    this.log = log;
    this.members = members;
    this.capture = capture;
    Gauge.builder("levee.lease.held", () -> log.lease().isHeld() ? 1 : 0).register(meters);
    Gauge.builder("levee.log.lag", this::lag).register(meters);
  }

  /** Registers, and follows from then on. */
  public Uni<Void> start() {
    return loop.call(() -> members.join().invoke(this::run));
  }

  public long head() {
    return head;
  }

  /** How many changes the pod knows that it has yet to apply. */
  public long lag() {
    return Math.max(0, head - log.stamps().applied().seq());
  }

  public @Nullable String problem() {
    return capture.problem() != null ? capture.problem() : condition.problem();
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
    boolean identifying = start - identifiedAt > TRIGGERS_TRUSTED.toNanos();
    Sql poll =
        Sql.of("CALL levee_poll_v2(?, ?, ?, ?)", members.self(), from.seq(), PAGE, identifying);
    loop.background(
        () ->
            lane.execute(poll)
                .chain(page -> follow(page, from, start, identifying))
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
  private Uni<?> follow(List<Row> page, Position applied, long start, boolean identifying) {
    if (page.isEmpty()) {
      throw new Unavailable("the head row is missing");
    }
    Row state = page.get(0);
    long epoch = state.getLong("epoch");
    head = state.getLong("head");
    if (!state.getBoolean("captured")) {
      capture.repair();
      return Uni.createFrom().voidItem();
    }
    if (identifying) {
      identifiedAt = start;
      capture.confirmed();
    }
    if (epoch < applied.epoch() || (epoch == applied.epoch() && head < applied.seq())) {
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
    log.lease().renew(waiting ? drainedAt : start);
    return waiting && start - drainedAt > INTERVAL.toNanos() / 2
        ? sequence()
        : Uni.createFrom().voidItem();
  }

  /** MySQL has gone back in time, so a seq no longer says what a cache holds. */
  private Uni<?> drawEpoch(long replaced) {
    woken = true;
    return lane.execute(Sql.of("CALL levee_draw_epoch_v1(?, ?)", replaced, log.stamps().epoch()));
  }

  private Uni<?> restart() {
    Sql start = Sql.of("SELECT epoch, GREATEST(floor, seq - ?) FROM head", Commit.HISTORY);
    return lane.select(start, row -> new Position(row.getLong(0), row.getLong(1)))
        .invoke(
            positions ->
                positions.stream()
                    .filter(position -> position.epoch() >= log.stamps().epoch())
                    .forEach(log::restartAt));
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
