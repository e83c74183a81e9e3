package dev.levee.stack;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;

/** Sends many requests, a fixed number at a time. The callbacks must not block. */
public final class Load {
  private final int total;
  private final IntFunction<Http.Call> request;
  private final ObjIntConsumer<Reply> check;
  private final AtomicInteger started = new AtomicInteger();
  private final AtomicInteger finished = new AtomicInteger();
  private final CompletableFuture<Void> done = new CompletableFuture<>();

  private Load(int total, IntFunction<Http.Call> request, ObjIntConsumer<Reply> check) {
    this.total = total;
    this.request = request;
    this.check = check;
  }

  /**
   * Sends requests 0 to {@code total - 1} and keeps no reply. A check that throws ends the load.
   */
  public static void run(
      int total, int atOnce, IntFunction<Http.Call> request, ObjIntConsumer<Reply> check) {
    Load load = new Load(total, request, check);
    for (int i = 0; i < atOnce; i++) {
      load.sendNext();
    }
    if (total > 0) {
      load.done.join();
    }
  }

  /** The replies to requests 0 to {@code total - 1}, in that order. */
  public static List<Reply> replies(int total, int atOnce, IntFunction<Http.Call> request) {
    Reply[] replies = new Reply[total];
    run(total, atOnce, request, (reply, index) -> replies[index] = reply);
    return Arrays.asList(replies);
  }

  private void sendNext() {
    int index = started.getAndIncrement();
    if (index >= total || done.isDone()) {
      return;
    }
    request
        .apply(index)
        .start()
        .thenAccept(
            reply -> {
              check.accept(reply, index);
              if (finished.incrementAndGet() == total) {
                done.complete(null);
              }
              sendNext();
            })
        .exceptionally(
            failure -> {
              done.completeExceptionally(failure);
              return null;
            });
  }
}
