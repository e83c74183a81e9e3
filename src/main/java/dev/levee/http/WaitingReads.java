package dev.levee.http;

import io.vertx.core.http.HttpServerRequest;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the cached reads that wait for a load. They outlive their connection, so a client that
 * asks and hangs up would escape the {@link ConnectionBounds}.
 *
 * <p>Nobody knows whether a read will wait until it has begun. So the first to be refused are those
 * of a connection that has one waiting already, and a lone read without a query never is.
 */
final class WaitingReads {
  private static final int BYTES_FOR_A_READ = 2048;

  /** A page or a multi-get waits for each of its documents. */
  private static final int BYTES_FOR_A_QUERY = 4096;

  private static final int BYTES_FOR_A_CHARACTER = 16;

  private final long most = Runtime.getRuntime().maxMemory() / 12;
  private final AtomicLong held = new AtomicLong();

  /** Null if there is no room. */
  @Nullable Read admit(HttpServerRequest request) {
    long bytes = held.get();
    if (bytes > most / 2) {
      boolean full = bytes > most;
      boolean greedy = ClientConnection.of(request).waitingReads.get() > 0;
      if (request.query() == null ? full && greedy : full || greedy) {
        return null;
      }
    }
    return new Read(request);
  }

  final class Read {
    private final HttpServerRequest request;

    /** Set by the first of the two methods, which may run on different threads. */
    private final AtomicBoolean oneHasRun = new AtomicBoolean();

    private Read(HttpServerRequest request) {
      this.request = request;
    }

    /** Counts it, unless it was answered at once. */
    void begun() {
      if (!oneHasRun.get() && oneHasRun.compareAndSet(false, true)) {
        count(1);
      }
    }

    void ended() {
      if (!oneHasRun.compareAndSet(false, true)) {
        count(-1);
      }
    }

    private void count(int reads) {
      String query = request.query();
      long bytes =
          query == null
              ? BYTES_FOR_A_READ
              : BYTES_FOR_A_QUERY + (long) BYTES_FOR_A_CHARACTER * query.length();
      held.addAndGet(reads * bytes);
      ClientConnection.of(request).waitingReads.addAndGet(reads);
    }
  }
}
