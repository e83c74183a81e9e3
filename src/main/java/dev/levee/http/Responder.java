package dev.levee.http;

import dev.levee.base.Body;
import dev.levee.base.Loop;
import dev.levee.base.Unavailable;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http2.Http2Error;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.impl.BufferImpl;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.impl.ConnectionBase;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import org.jboss.logging.Logger;

/**
 * Writes every endpoint's response, so that all of them have the same headers and are counted
 * alike.
 */
@Singleton
public final class Responder {
  private static final Logger LOG = Logger.getLogger(Responder.class);
  private static final CharSequence CACHE_STATUS = HttpHeaders.createOptimized("cache-status");
  private static final CharSequence NO_CACHE = HttpHeaders.createOptimized("no-cache");
  private static final CharSequence NO_STORE = HttpHeaders.createOptimized("no-store");

  /** Time for a client that is still sending to read its refusal. */
  private static final Duration LINGER = Duration.ofSeconds(2);

  /** For a client to take a large response. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** Apart, so that nobody without a token can use up the room for a checkout's answers. */
  private final Budget unreadPublic = new Budget();

  private final Budget unreadPrivate = new Budget();
  private final Loop loop;
  private final Counter[] byClass = new Counter[6];
  private final Counter shed;
  private volatile boolean draining;

  Responder(Loop loop, MeterRegistry meters) {
    this.loop = loop;
    for (int hundreds = 2; hundreds < byClass.length; hundreds++) {
      byClass[hundreds] = meters.counter("levee.responses", "status", hundreds + "xx");
    }
    shed = meters.counter("levee.shed");
  }

  /** Sends clients elsewhere while the pod still answers, so that none is cut off when it stops. */
  void drain(@Observes ShutdownDelayInitiatedEvent event) {
    draining = true;
  }

  void send(HttpServerRequest request, Reply reply, boolean isPublic) {
    HttpServerResponse response = request.response();
    if (response.closed()) {
      return;
    }
    Body body = reply.body();
    int size = body == null ? 0 : body.bytes().length;
    Budget unread = isPublic ? unreadPublic : unreadPrivate;
    if (size <= Budget.SMALL) {
      write(request, reply, isPublic);
    } else if (unread.tryTake(size)) {
      Runnable cancel = loop.after(PATIENCE, () -> abort(request));
      write(request, reply, isPublic)
          .onComplete(
              ignored -> {
                cancel.run();
                unread.giveBack(size);
              });
    } else {
      fail(request, Budget.spent());
    }
  }

  /** Completes when the socket has taken all of it. */
  private Future<Void> write(HttpServerRequest request, Reply reply, boolean isPublic) {
    HttpServerResponse response = request.response();
    MultiMap headers = response.headers();
    Body body = reply.body();
    int status = reply.status();
    if (body != null && status < 300) {
      headers.add(HttpHeaders.ETAG, body.etag());
      if (request.headers().contains(HttpHeaders.IF_NONE_MATCH)
          && isRead(request)
          && Conditions.of(request).isHeld(body)) {
        status = 304;
      }
    }
    describe(headers, reply, isPublic);
    byClass[status / 100].increment();
    response.setStatusCode(status);
    if (!isRead(request) && !request.isEnded()) {
      discardBody(request);
    }
    if (body == null || status == 304) {
      return response.end();
    }
    headers.add(HttpHeaders.CONTENT_TYPE, reply.type());
    return response.end(BufferImpl.buffer(Unpooled.wrappedBuffer(body.bytes())));
  }

  void fail(HttpServerRequest request, Throwable failure) {
    if (request.response().headWritten()) {
      // A stream that ended normally would pass for a whole one.
      abort(request);
    } else if (failure instanceof Problem problem) {
      send(request, problem.reply(), false);
    } else if (failure instanceof Unavailable) {
      shed.increment();
      send(
          request,
          new Problem(503, "unavailable", String.valueOf(failure.getMessage())).reply(),
          false);
    } else {
      LOG.error("A request failed", failure);
      send(
          request,
          new Problem(500, "internal", "Levee has a fault. Its log says more.").reply(),
          false);
    }
  }

  void end(Download download) {
    byClass[2].increment();
    download.end();
  }

  static boolean isRead(HttpServerRequest request) {
    return request.method().equals(HttpMethod.GET) || request.method().equals(HttpMethod.HEAD);
  }

  private void describe(MultiMap headers, Reply reply, boolean isPublic) {
    headers.add(HttpHeaders.CACHE_CONTROL, isPublic ? NO_CACHE : NO_STORE);
    if (reply.cacheStatus() != null) {
      headers.add(CACHE_STATUS, reply.cacheStatus());
    }
    if (reply.age() > 0) {
      headers.add(HttpHeaders.AGE, Long.toString(reply.age()));
    }
    if (reply.location() != null) {
      headers.add(HttpHeaders.LOCATION, reply.location());
    }
    if (reply.status() == 401) {
      headers.add("www-authenticate", "Bearer");
    } else if (reply.status() == 503) {
      headers.add(HttpHeaders.RETRY_AFTER, "1");
    }
    if (draining) {
      headers.add(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
    }
  }

  /** Closing in the usual way would wait for a client that has stopped reading. */
  @SuppressWarnings("FutureReturnValueIgnored")
  private static void abort(HttpServerRequest request) {
    if (request.version() == HttpVersion.HTTP_2) {
      // The connection's other streams go on.
      request.response().reset(Http2Error.INTERNAL_ERROR.code());
    } else {
      ((ConnectionBase) request.connection()).channelHandlerContext().close();
    }
  }

  private void discardBody(HttpServerRequest request) {
    Runnable cancel = loop.after(LINGER, () -> request.connection().close());
    request.handler(ignored -> {}).endHandler(ignored -> cancel.run()).resume();
  }
}
