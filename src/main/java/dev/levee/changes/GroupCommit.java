package dev.levee.changes;

import com.google.common.collect.Lists;
import dev.levee.base.Loop;
import dev.levee.base.Unavailable;
import io.micrometer.core.instrument.DistributionSummary;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The commands that arrive while one transaction runs form the next. Nothing waits to fill a batch,
 * and the barrier of one overlaps the transaction of the next.
 *
 * <p>One transaction per command would serialise a flash sale on its row lock and the disk's flush;
 * this pays both once for hundreds. The price of sharing is that a batch which is huge, or stuck on
 * a row that somebody else has locked, would hold up everyone. So once a batch is slow, commands
 * that need none of its rows go round it.
 */
public final class GroupCommit<C, R> {
  /** A command of this weight has a transaction to itself. */
  public static final int CAPACITY = 500;

  private static final int MOST_WAITING = 10_000;
  private static final int MOST_RUNNING = 3;
  private static final Duration SLOW = Duration.ofMillis(25);
  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(1200);

  private record Ticket<C, R>(C command, Promise<R> result, long arrived) {}

  private final Loop loop;
  private final Writes writes;
  private final Batch<C, R> batch;
  private final DistributionSummary sizes;
  private final Deque<Ticket<C, R>> waiting = new ArrayDeque<>();

  /**
   * Passed over because a slow batch has their rows. They are looked at again when a batch ends.
   */
  private final Deque<Ticket<C, R>> heldBack = new ArrayDeque<>();

  private final List<Run> running = new ArrayList<>();
  private boolean scheduled;

  GroupCommit(Loop loop, Writes writes, Batch<C, R> batch, DistributionSummary sizes) {
    this.loop = loop;
    this.writes = writes;
    this.batch = batch;
    this.sizes = sizes;
  }

  /** Answers once the command is durable and every pod would show it. */
  public Uni<R> submit(C command) {
    return loop.call(
        () -> {
          if (waiting.size() + heldBack.size() >= MOST_WAITING) {
            throw new Unavailable("Too many writes are waiting.");
          }
          Ticket<C, R> ticket = new Ticket<>(command, Promise.promise(), System.nanoTime());
          waiting.add(ticket);
          schedule();
          return UniHelper.toUni(ticket.result().future());
        });
  }

  private boolean mayStart() {
    return running.isEmpty()
        || (running.size() < MOST_RUNNING && running.stream().allMatch(run -> run.slow));
  }

  private void schedule() {
    if (!scheduled && !waiting.isEmpty() && mayStart()) {
      scheduled = true;
      loop.execute(this::dispatch);
    }
  }

  private void dispatch() {
    scheduled = false;
    long now = System.nanoTime();
    while (!waiting.isEmpty() && now - waiting.element().arrived() > PATIENCE_NANOS) {
      waiting
          .remove()
          .result()
          .fail(new Unavailable("The write waited too long for its turn, and was not made."));
    }
    List<Ticket<C, R>> taken = new ArrayList<>();
    int weight = 0;
    while (!waiting.isEmpty() && weight < CAPACITY) {
      Ticket<C, R> next = waiting.element();
      int more = batch.weight(next.command());
      if (!taken.isEmpty() && weight + more > CAPACITY) {
        break;
      }
      if (!running.isEmpty() && running.stream().anyMatch(run -> run.blocks(next.command()))) {
        heldBack.add(waiting.remove());
      } else {
        taken.add(waiting.remove());
        weight += more;
      }
    }
    if (!taken.isEmpty()) {
      new Run(taken, taken.size() == 1 && weight >= CAPACITY).start();
      schedule();
    }
  }

  /** One batch on its way. */
  private final class Run {
    private final List<Ticket<C, R>> tickets;
    private @Nullable Set<String> locks;
    private boolean slow;

    Run(List<Ticket<C, R>> tickets, boolean slow) {
      this.tickets = tickets;
      this.slow = slow;
    }

    boolean blocks(C command) {
      if (locks == null) {
        locks =
            tickets.stream()
                .flatMap(ticket -> batch.locks(ticket.command()).stream())
                .collect(Collectors.toSet());
      }
      return !Collections.disjoint(locks, batch.locks(command));
    }

    void start() {
      running.add(this);
      sizes.record(tickets.size());
      Runnable cancel =
          loop.after(
              SLOW,
              () -> {
                slow = true;
                schedule();
              });
      loop.background(
          () ->
              writes
                  .commitAll(batch, Lists.transform(tickets, Ticket::command))
                  .chain(
                      committed -> {
                        cancel.run();
                        running.remove(this);
                        while (!heldBack.isEmpty()) {
                          waiting.addFirst(heldBack.removeLast());
                        }
                        schedule();
                        return acknowledge(committed.result(), committed.receipt());
                      }));
    }

    /** A refusal passes the barrier too: it may tell of a write that has committed and no more. */
    private Uni<Void> acknowledge(List<Outcome<R>> outcomes, @Nullable Receipt receipt) {
      boolean outage =
          outcomes.stream()
              .allMatch(
                  outcome ->
                      outcome instanceof Outcome.Failed<R> failed
                          && failed.reason() instanceof Unavailable);
      return (outage ? Uni.createFrom().voidItem() : writes.acknowledge(receipt))
          .onFailure()
          .invoke(failure -> tickets.forEach(ticket -> ticket.result().fail(failure)))
          .invoke(
              () -> {
                for (int i = 0; i < tickets.size(); i++) {
                  if (outcomes.get(i) instanceof Outcome.Done<R> done) {
                    tickets.get(i).result().complete(done.result());
                  } else if (outcomes.get(i) instanceof Outcome.Failed<R> failed) {
                    tickets.get(i).result().fail(failed.reason());
                  }
                }
              });
    }
  }
}
