package dev.levee.http;

import com.google.common.base.CharMatcher;
import io.quarkus.vertx.http.runtime.VertxHttpRecorder;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.impl.Http1xServerConnection;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * Takes plain reads straight from their connection, since what Quarkus does before the first route
 * adds to every hit. Quarkus offers no place ahead of that, so a connection's first request goes
 * the long way, and switches the connection over.
 */
final class Shortcut {
  /** A URL with anything else needs the check at the {@link Entrance}. */
  private static final CharMatcher PLAIN =
      CharMatcher.inRange('a', 'z')
          .or(CharMatcher.inRange('A', 'Z'))
          .or(CharMatcher.inRange('0', '9'))
          .or(CharMatcher.anyOf("/?&=-._~"))
          .precomputed();

  private final Predicate<HttpServerRequest> reads;

  /** Each read that was not answered at once holds a permit. */
  private final Semaphore unanswered = new Semaphore(Integer.MAX_VALUE);

  private volatile boolean open = true;

  /** {@code reads} answers whether it has taken care of the request. */
  Shortcut(Predicate<HttpServerRequest> reads) {
    this.reads = reads;
  }

  void openFor(Http1xServerConnection connection) {
    connection.handler(this::handle);
  }

  /**
   * Blocks until its reads are answered: a stopping Quarkus waits only for those that it has seen.
   */
  void close(Duration patience) throws InterruptedException {
    open = false;
    if (unanswered.tryAcquire(Integer.MAX_VALUE, patience.toMillis(), TimeUnit.MILLISECONDS)) {
      unanswered.release(Integer.MAX_VALUE);
    }
  }

  private void handle(HttpServerRequest request) {
    if (!open || !isPlainRead(request) || !reads.test(request)) {
      VertxHttpRecorder.getRootHandler().handle(request);
    } else if (!request.response().ended() && unanswered.tryAcquire()) {
      request.response().endHandler(ignored -> unanswered.release());
    }
  }

  private static boolean isPlainRead(HttpServerRequest request) {
    return Responder.isRead(request)
        && request.version() == HttpVersion.HTTP_1_1
        && request.headers().contains(HttpHeaders.HOST)
        && !request.headers().contains(HttpHeaders.ORIGIN)
        && request.uri().startsWith("/")
        && PLAIN.matchesAllOf(request.uri());
  }
}
