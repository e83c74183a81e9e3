package dev.levee.acceptance;

import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;

/** Runs steps 1, 2, 3 and so on, as fast as it can, until closed. A failed step fails the close. */
final class Writer implements AutoCloseable {
  private final CompletableFuture<Void> running;
  private volatile int done;
  private volatile boolean closed;

  Writer(IntConsumer step) {
    running =
        CompletableFuture.runAsync(
            () -> {
              for (int next = 1; !closed; next++) {
                step.accept(next);
                done = next;
              }
            },
            work -> new Thread(work, "writer").start());
  }

  /** The last step that has ended. */
  int done() {
    return done;
  }

  @Override
  public void close() {
    closed = true;
    running.join();
  }
}
