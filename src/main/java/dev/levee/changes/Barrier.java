package dev.levee.changes;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import dev.levee.base.Loop;
import dev.levee.mysql.Database;
import dev.levee.mysql.Lane;
import dev.levee.mysql.Primary;
import dev.levee.redis.Broadcast;
import dev.levee.redis.Redis;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Promise;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * Holds an acknowledgement back until no pod can answer with what the write replaced.
 *
 * <p>That is so once every member has reported the write's position, and in any case one lease
 * after the commit: by then a pod has either polled again or stopped answering from memory. Reports
 * travel through Redis, and so can only make a write faster. Confined to the {@link Loop}.
 */
@Singleton
public final class Barrier {
  private record Waiter(Receipt receipt, Promise<Void> passed) {}

  /** Allows for pods whose clocks run at slightly different rates. */
  private static final Duration LONGEST = Lease.TERM.plusMillis(5);

  /**
   * Other pods go on renewing their leases until they find that a trigger is gone, or that their
   * server is no longer the primary.
   */
  static final Duration LONGEST_UNCAPTURED = Primary.TRUSTED.plusMillis(10);

  private static final String ASK = "ask";
  private static final String REPORT = "report";

  private final Loop loop;
  private final Lane lane;
  private final ChangeLog log;
  private final Members members;
  private final Follower follower;
  private final Broadcast broadcast;
  private final Timer confirmed;
  private final Timer timedOut;
  private final Map<Long, Position> reports =
      Caffeine.newBuilder()
          .maximumSize(1000)
          .executor(Runnable::run)
          .<Long, Position>build()
          .asMap();
  private final List<Waiter> waiters = new ArrayList<>();
  private boolean reportOwed;

  Barrier(
      Loop loop,
      Database database,
      ChangeLog log,
      Members members,
      Follower follower,
      Redis redis,
      MeterRegistry meters) {
    this.loop = loop;
    this.lane = database.writes;
    this.log = log;
    this.members = members;
    this.follower = follower;
    this.broadcast = redis.broadcast();
    confirmed = meters.timer("levee.barrier", "outcome", "confirmed");
    timedOut = meters.timer("levee.barrier", "outcome", "timed-out");
    follower.onHead(this::reachedHead);
    broadcast.listen(
        message -> {
          if (message.equals(Capture.NEW_SERVER)) {
            loop.background(database::followAddress);
          } else {
            hear(message);
          }
        });
  }

  /** Never fails. */
  public Uni<Void> pass(Receipt receipt) {
    return loop.call(
        () -> {
          Promise<Void> passed = Promise.promise();
          long committed = receipt.receivedAt();
          Duration longest = receipt.captured() ? LONGEST : LONGEST_UNCAPTURED;
          Runnable cancel =
              loop.after(
                  longest.minusNanos(System.nanoTime() - committed),
                  () -> {
                    waiters.removeIf(waiter -> waiter.passed().equals(passed));
                    finish(passed, timedOut, committed);
                  });
          passed.future().onComplete(ignored -> cancel.run());
          await(receipt, passed);
          return UniHelper.toUni(passed.future());
        });
  }

  /**
   * For an answer that commits nothing, yet tells of what an earlier attempt may have committed.
   */
  public Uni<Void> passNow() {
    return Receipt.sequence(lane, log).chain(this::pass);
  }

  private void await(Receipt receipt, Promise<Void> passed) {
    if (!receipt.captured() || passed.future().isComplete()) {
      // The log may have missed the write, so only the end of every lease makes it safe.
      return;
    }
    log.applyOwn(receipt);
    if (!receipt.drained()) {
      loop.background(
          () -> Receipt.sequence(lane, log).invoke(next -> await(next, passed)).replaceWithVoid());
      return;
    }
    waiters.add(new Waiter(receipt, passed));
    Position target = receipt.position();
    if (receipt.members().stream()
        .anyMatch(member -> member != members.self() && !hasApplied(member, target))) {
      publish(ASK, target);
    }
    if (!applied().reaches(target)) {
      follower.wake();
    }
    release();
  }

  private void reachedHead() {
    if (reportOwed) {
      // A question that came during this poll is answered by the next one.
      reportOwed = follower.isWoken();
      publish(REPORT, applied());
    }
    release();
  }

  private void hear(String message) {
    List<String> words = Splitter.on(' ').splitToList(message);
    List<Long> numbers = words.stream().map(Longs::tryParse).filter(Objects::nonNull).toList();
    if (numbers.size() != 3 || numbers.get(0) == members.self()) {
      return;
    }
    Position position = new Position(numbers.get(1), numbers.get(2));
    if (words.get(0).equals(REPORT)) {
      reports.put(numbers.get(0), position);
      release();
    } else if (applied().reaches(position)) {
      publish(REPORT, applied());
    } else {
      reportOwed = true;
      follower.wake();
    }
  }

  private void publish(String verb, Position position) {
    broadcast.publish(verb + " " + members.self() + " " + position.epoch() + " " + position.seq());
  }

  private void release() {
    if (waiters.isEmpty()) {
      return;
    }
    List<Waiter> ready =
        waiters.stream()
            .filter(
                waiter ->
                    waiter.receipt().members().stream()
                        .allMatch(member -> hasApplied(member, waiter.receipt().position())))
            .toList();
    waiters.removeAll(ready);
    ready.forEach(waiter -> finish(waiter.passed(), confirmed, waiter.receipt().receivedAt()));
  }

  private Position applied() {
    return log.stamps().applied();
  }

  private boolean hasApplied(long member, Position target) {
    Position reported = member == members.self() ? applied() : reports.get(member);
    return reported != null && reported.reaches(target);
  }

  private static void finish(Promise<Void> passed, Timer outcome, long since) {
    outcome.record(System.nanoTime() - since, TimeUnit.NANOSECONDS);
    passed.tryComplete();
  }
}
