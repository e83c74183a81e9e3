package dev.levee.faults;

import dev.levee.faults.Service.Exchange;
import dev.levee.faults.Service.Request;
import dev.levee.stack.Http;
import dev.levee.stack.Reply;
import dev.levee.stack.Unchecked;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Starts operations at a steady rate, however the pods answer, and records every exchange. */
final class Traffic {
  private static final int MOST_IN_FLIGHT_PER_POD = 400;
  private static final Duration TICK = Duration.ofMillis(5);
  private static final int LONGEST_CATCH_UP = 50;

  /** Something a client does, starting on a given pod, and how often it does so. */
  record Operation(int weight, IntFunction<CompletableFuture<?>> onPod) {}

  private final Rig rig;
  private final Queue<Exchange> exchanges = new ConcurrentLinkedQueue<>();
  private final Queue<CompletableFuture<?>> started = new ConcurrentLinkedQueue<>();
  private final AtomicIntegerArray inFlight = new AtomicIntegerArray(Rig.PODS);
  private CompletableFuture<Void> pacing;
  private volatile boolean stopping;

  Traffic(Rig rig) {
    this.rig = rig;
  }

  void start(List<Operation> mix, int perSecond, Random random) {
    List<Operation> lots =
        mix.stream()
            .flatMap(operation -> IntStream.range(0, operation.weight()).mapToObj(lot -> operation))
            .toList();
    pacing =
        CompletableFuture.runAsync(
            () -> pace(lots, perSecond, random), task -> new Thread(task, "traffic").start());
  }

  /** Waits for every operation to end, and returns all that was exchanged. */
  List<Exchange> stop() {
    stopping = true;
    pacing.join();
    started.forEach(CompletableFuture::join);
    return List.copyOf(exchanges);
  }

  /** The given pod or, if that is withdrawn or has too many requests waiting, the other. */
  int route(int pod) {
    return takesRequests(pod % Rig.PODS) ? pod % Rig.PODS : (pod + 1) % Rig.PODS;
  }

  /** Sends and records a request, to which a healthy pod would give one of the statuses. */
  CompletableFuture<Reply> send(int pod, Request request, Http.Call call, int... statuses) {
    inFlight.incrementAndGet(pod);
    return call.start()
        .thenApply(
            reply -> {
              inFlight.decrementAndGet(pod);
              boolean proper = IntStream.of(statuses).anyMatch(status -> status == reply.status());
              exchanges.add(new Exchange(pod, request, call.toString(), reply, proper));
              return reply;
            });
  }

  static String source(int pod, Reply reply) {
    return "pod " + pod + " [" + reply.cacheStatus() + "]";
  }

  private boolean takesRequests(int pod) {
    return !rig.withdrawn.contains(pod) && inFlight.get(pod) < MOST_IN_FLIGHT_PER_POD;
  }

  private void pace(List<Operation> lots, int perSecond, Random random) {
    long began = System.nanoTime();
    long sent = 0;
    while (!stopping) {
      long due = (System.nanoTime() - began) * perSecond / 1_000_000_000;
      for (sent = Math.max(sent, due - LONGEST_CATCH_UP); sent < due; sent++) {
        int pod = route(random.nextInt(Rig.PODS));
        Operation operation = lots.get(random.nextInt(lots.size()));
        if (takesRequests(pod)) {
          started.add(operation.onPod().apply(pod));
        }
      }
      Unchecked.sleep(TICK);
    }
  }
}
