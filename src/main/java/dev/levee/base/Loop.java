package dev.levee.base;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/**
 * The one event loop that owns the connections to MySQL and Redis, the queues in front of them and
 * the follower. Their state needs no locks, because nothing else touches it. A hit never comes
 * here: it is answered on the loop that received it, from state that is safe to read from any
 * thread.
 */
@Singleton
public final class Loop implements Executor {
  private static final Logger LOG = Logger.getLogger(Loop.class);

  private static final Duration BETWEEN_STEPS = Duration.ofMillis(10);

  private final ContextInternal context;
  private final Promise<Void> started = Promise.promise();
  private volatile boolean stopped;

  public Loop(Vertx vertx) {
    context = ((VertxInternal) vertx).createEventLoopContext();
  }

  public Context context() {
    return context;
  }

  @Override
  public void execute(Runnable task) {
    context.runOnContext(ignored -> task.run());
  }

  /**
   * Runs the work here and gives its result back on the caller's loop. Cancelling does not stop it.
   */
  public <T> Uni<T> call(Supplier<Uni<T>> work) {
    Uni<T> result = Uni.createFrom().deferred(work::get);
    return Uni.createFrom()
        .emitter(
            emitter -> {
              if (context.nettyEventLoop().inEventLoop()) {
                result.subscribe().with(emitter::complete, emitter::fail);
                return;
              }
              Context caller = Vertx.currentContext();
              Uni<T> returning =
                  caller == null
                      ? result
                      : result.emitOn(task -> caller.runOnContext(ignored -> task.run()));
              execute(() -> returning.subscribe().with(emitter::complete, emitter::fail));
            });
  }

  /**
   * Runs the task after a delay, on the caller's loop or else on this one. Returns what cancels it.
   */
  public Runnable after(Duration delay, Runnable task) {
    ContextInternal current = ContextInternal.current();
    ContextInternal owner =
        current != null && current.nettyEventLoop().inEventLoop() ? current : context;
    ScheduledFuture<?> timer =
        owner
            .nettyEventLoop()
            .schedule(() -> owner.dispatch(task), delay.toNanos(), TimeUnit.NANOSECONDS);
    return () -> timer.cancel(false);
  }

  public Uni<Void> sleep(Duration delay) {
    return Uni.createFrom().emitter(emitter -> after(delay, () -> emitter.complete(null)));
  }

  /** Stops waiting for the work after the limit. */
  public <T> Uni<T> within(Duration limit, String complaint, Uni<T> work) {
    return Uni.createFrom()
        .emitter(emitter -> within(limit, complaint, work, emitter::complete, emitter::fail));
  }

  /** Starts the work, and calls one of the two, once. Work that ends at once costs no timer. */
  public <T> void within(
      Duration limit,
      String complaint,
      Uni<T> work,
      Consumer<T> onItem,
      Consumer<Throwable> onFailure) {
    FirstOutcome<T> outcome =
        work.subscribe().withSubscriber(new FirstOutcome<>(onItem, onFailure));
    if (!outcome.hasCome()) {
      outcome.thenRun(after(limit, () -> outcome.onFailure(new Unavailable(complaint))));
    }
  }

  /** Starts work that nobody waits for. An outage is logged where it is noticed, not here. */
  public void background(Supplier<Uni<Void>> work) {
    call(work).subscribe().with(ignored -> {}, this::report);
  }

  /**
   * Repeats a chore from {@link #start} on, with a pause after each run, whether it failed or not.
   */
  public void every(Duration pause, Supplier<Uni<Void>> chore) {
    started
        .future()
        .onSuccess(
            ignored ->
                after(
                    pause,
                    () -> {
                      if (!stopped) {
                        background(
                            () ->
                                Uni.createFrom()
                                    .deferred(chore::get)
                                    .eventually(() -> every(pause, chore)));
                      }
                    }));
  }

  /**
   * A chore that can wait: its steps, which answer whether there is more, leave gaps for other
   * work.
   */
  public void everyInSteps(Duration pause, Supplier<Uni<Boolean>> step) {
    every(pause, () -> repeat(() -> step.get().call(() -> sleep(BETWEEN_STEPS))));
  }

  /** Repeats the step for as long as it answers true, in constant stack and memory. */
  public static Uni<Void> repeat(Supplier<Uni<Boolean>> step) {
    return Multi.createBy().repeating().uni(step::get).until(more -> !more).onItem().ignoreAsUni();
  }

  /** Runs the step for one item after another, and stops at the first failure. */
  public static <T> Uni<Void> inTurn(Iterable<T> items, Function<T, Uni<?>> step) {
    return Multi.createFrom().iterable(items).call(step).onItem().ignoreAsUni();
  }

  public void start() {
    execute(started::complete);
  }

  public boolean isStarted() {
    return started.future().isComplete();
  }

  public void stop() {
    stopped = true;
  }

  public boolean isStopped() {
    return stopped;
  }

  private void report(Throwable failure) {
    if (!(failure instanceof Unavailable) && !stopped) {
      LOG.error("Background work failed", failure);
    }
  }
}
