package dev.levee.changes;

import com.google.common.collect.Streams;
import dev.levee.base.Condition;
import dev.levee.base.Loop;
import dev.levee.mysql.Database;
import dev.levee.mysql.Lane;
import dev.levee.mysql.MysqlError;
import dev.levee.mysql.Primary;
import dev.levee.mysql.Sql;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Promise;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Checks what following the log cannot show: that the server can still commit, that the triggers
 * are in place, and that no table has changed without them. A lease lasts no longer than {@link
 * Primary#TRUSTED} from the start of an inspection that found all that, or whose doubts the pod has
 * since read in the log. Confined to the {@link Loop}.
 */
@Singleton
final class Inspector {
  private record Wait(long since, Promise<Void> caughtUp) {}

  private static final Duration INTERVAL = Duration.ofMillis(300);
  private static final Duration INTERVAL_WITHOUT_LEASE = Duration.ofMillis(100);

  private final Loop loop;
  private final Lane lane;
  private final Primary primary;
  private final ChangeLog log;
  private final Capture capture;
  private final List<TableWatch> watches = CapturedTable.ALL.stream().map(TableWatch::new).toList();
  private final Condition condition = new Condition("The inspection of the tables");
  private Runnable askForPoll = () -> {};
  private @Nullable Wait wait;
  private @Nullable Inspection accepted;
  private long acceptedStart;

  Inspector(Loop loop, Database database, Primary primary, ChangeLog log, Capture capture) {
    this.loop = loop;
    this.lane = database.log;
    this.primary = primary;
    this.log = log;
    this.capture = capture;
  }

  @Nullable String problem() {
    return condition.problem();
  }

  /** The state of the tables, up to which all that fires no trigger has been logged. */
  @Nullable Long state() {
    return accepted == null ? null : accepted.state();
  }

  /** Takes the tables as they are, before the pod has cached anything. */
  Uni<Void> begin() {
    return inspect()
        .invoke(first -> accept(first, System.nanoTime() - Primary.TRUSTED.toNanos(), watches))
        .replaceWithVoid();
  }

  void start(Runnable asksForPoll) {
    askForPoll = asksForPoll;
    run();
  }

  /** The pod has applied all that was committed before this time. */
  void caughtUp(long completeAt) {
    Wait waiting = wait;
    if (waiting != null && completeAt - waiting.since() >= 0) {
      wait = null;
      waiting.caughtUp().complete();
    }
  }

  /** The start of the last inspection that a lease may rest on. */
  long vouchedAt() {
    return accepted != null && accepted.server().equals(primary.server())
        ? acceptedStart
        : System.nanoTime() - Primary.TRUSTED.toNanos();
  }

  private void run() {
    if (loop.isStopped()) {
      return;
    }
    long start = System.nanoTime();
    loop.background(
        () ->
            inspect()
                .onFailure()
                .invoke(this::failed)
                .invoke(inspection -> primary.pulsed(inspection.server(), start))
                .chain(
                    inspection ->
                        isSound(inspection, start)
                            ? judge(inspection, start)
                            : Uni.createFrom().voidItem())
                .eventually(
                    () -> {
                      boolean vouched = vouchedAt() == start;
                      loop.after(
                          (vouched ? INTERVAL : INTERVAL_WITHOUT_LEASE)
                              .minusNanos(System.nanoTime() - start),
                          this::run);
                    }));
  }

  private Uni<Inspection> inspect() {
    return Inspection.make(lane, primary, log.stamps().applied(), watches);
  }

  private void failed(Throwable failure) {
    condition.failed(
        "fails, so nothing is answered from memory unless marked stale: "
            + MysqlError.explain(failure));
    capture.noteFailure(failure);
  }

  private boolean isSound(Inspection inspection, long start) {
    if (!inspection.hasTriggers()) {
      capture.repair();
      return false;
    }
    capture.confirmed();
    Optional<String> clause =
        Streams.zip(watches.stream(), inspection.looks().stream(), TableWatch::beyondTriggers)
            .flatMap(Optional::stream)
            .findFirst();
    clause.ifPresentOrElse(
        found ->
            condition.failed(
                found
                    + ", which changes rows without firing triggers, so every read goes to MySQL. Remove it."),
        condition::mended);
    if (clause.isPresent()) {
      log.foundInOrderButUncached(start);
    }
    return clause.isEmpty();
  }

  private Uni<Void> judge(Inspection inspection, long start) {
    return catchUp()
        .map(
            ignored ->
                IntStream.range(0, watches.size())
                    .filter(i -> watches.get(i).isSuspect(inspection.looks().get(i), log.stamps()))
                    .mapToObj(watches::get)
                    .toList())
        .call(
            suspects ->
                suspects.isEmpty()
                    ? Uni.createFrom().voidItem()
                    : announce(suspects).chain(this::catchUp))
        .invoke(suspects -> accept(inspection, start, suspects))
        .replaceWithVoid();
  }

  private Uni<?> announce(List<TableWatch> suspects) {
    List<Sql> everything =
        suspects.stream()
            .flatMap(watch -> watch.table().kinds().stream())
            .distinct()
            .map(kind -> Sql.row(kind.label(), ""))
            .toList();
    return lane.select(Sql.of("INSERT INTO pending (kind, id) VALUES ?", everything));
  }

  private void accept(Inspection inspection, long start, List<TableWatch> suspects) {
    for (int i = 0; i < watches.size(); i++) {
      watches.get(i).accept(inspection.looks().get(i), suspects.contains(watches.get(i)));
    }
    accepted = inspection;
    acceptedStart = start;
  }

  private Uni<Void> catchUp() {
    Promise<Void> caughtUp = Promise.promise();
    wait = new Wait(System.nanoTime(), caughtUp);
    if (!log.lease().isHeld()) {
      askForPoll.run();
    }
    return loop.within(
        Primary.TRUSTED, "The pod is behind the log.", UniHelper.toUni(caughtUp.future()));
  }
}
