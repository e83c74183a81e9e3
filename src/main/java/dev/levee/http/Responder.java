package dev.levee.http;

import static java.util.Objects.requireNonNull;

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
import java.util.Optional;
import org.eclipse.microprofile.config.inject.ConfigProperty;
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
  static final CharSequence ORIGIN = HttpHeaders.createOptimized("Origin");

  /** Time for a client that is still sending to read its refusal. */
  private static final Duration LINGER = Duration.ofSeconds(2);

  private static final Future<Void> SENT = Future.succeededFuture();

  private final LargeAnswers largeAnswers = new LargeAnswers(Responder::abort);
  private final Loop loop;
  private final Counter[] byClass = new Counter[6];
  private final Counter shed;

  /** Also without an {@code Origin}: a cache must not give that answer to a browser with one. */
  private final boolean variesByOrigin;

  private volatile boolean draining;

  Responder(
      Loop loop,
      MeterRegistry meters,
      @ConfigProperty(name = "quarkus.http.cors.origins") Optional<String> origins) {
    this.loop = loop;
    variesByOrigin = origins.isPresent();
    for (int hundreds = 2; hundreds < byClass.length; hundreds++) {
      byClass[hundreds] = meters.counter("levee.responses", "status", hundreds + "xx");
    }
    shed = meters.counter("levee.shed");
  }

  /** Sends clients elsewhere while the pod still answers, so that none is cut off when it stops. */
  void drain(@Observes ShutdownDelayInitiatedEvent event) {
    draining = true;
  }

  /** Succeeds once the response has ended, which a large one does only as its client reads. */
  Future<Void> send(HttpServerRequest request, Reply reply, boolean isPublic) {
    HttpServerResponse response = request.response();
    if (response.closed()) {
      return SENT;
    }
    CharSequence etag = reply.etag();
    int status = etag != null && isUnchanged(request, etag) ? 304 : reply.status();
    long size = status == 304 ? 0 : reply.size();
    boolean headOnly = request.method().equals(HttpMethod.HEAD);
    LargeAnswers.Answer large = null;
    if (size > Budget.SMALL && !headOnly) {
      large = largeAnswers.admit(request, reply.bytes());
      if (large == null) {
        return fail(request, Budget.spent());
      }
    }
    MultiMap headers = response.headers();
    if (etag != null) {
      headers.add(HttpHeaders.ETAG, etag);
    }
    describe(request, reply, isPublic);
    byClass[status / 100].increment();
    response.setStatusCode(status);
    if (!isRead(request) && !request.isEnded()) {
      discardBody(request);
    }
    if (size > 0) {
      headers.add(HttpHeaders.CONTENT_TYPE, reply.type());
      if (large != null || headOnly) {
        headers.add(HttpHeaders.CONTENT_LENGTH, Long.toString(size));
      }
    }
    if (large != null) {
      return large.send();
    }
    // Over HTTP/2, Vert.x would send a body even in answer to HEAD.
    if (size == 0 || headOnly) {
      response.end();
    } else {
      response.end(BufferImpl.buffer(Unpooled.wrappedBuffer(requireNonNull(reply.body()).bytes())));
    }
    return SENT;
  }

  Future<Void> fail(HttpServerRequest request, Throwable failure) {
    if (request.response().headWritten()) {
      // A stream that ended normally would pass for a whole one.
      abort(request);
      return SENT;
    }
    return send(request, problemOf(failure).reply(), false);
  }

  void end(Download download) {
    byClass[2].increment();
    download.end();
  }

  static boolean isRead(HttpServerRequest request) {
    return request.method().equals(HttpMethod.GET) || request.method().equals(HttpMethod.HEAD);
  }

  private static boolean isUnchanged(HttpServerRequest request, CharSequence etag) {
    return request.headers().contains(HttpHeaders.IF_NONE_MATCH)
        && isRead(request)
        && Conditions.of(request).isHeld(etag);
  }

  private Problem problemOf(Throwable failure) {
    if (failure instanceof Problem problem) {
      return problem;
    }
    if (failure instanceof Unavailable) {
      shed.increment();
      return new Problem(503, "unavailable", String.valueOf(failure.getMessage()));
    }
    LOG.error("A request failed", failure);
    return new Problem(500, "internal", "Levee has a fault. Its log says more.");
  }

  private void describe(HttpServerRequest request, Reply reply, boolean isPublic) {
    MultiMap headers = request.response().headers();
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
    if (variesByOrigin) {
      headers.set(HttpHeaders.VARY, ORIGIN);
    }
    // HTTP/2 forbids the header. Quarkus sends its clients a GOAWAY.
    if (draining && request.version() != HttpVersion.HTTP_2) {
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
    Runnable cancel = loop.after(LINGER, () -> stopBody(request));
    request.handler(ignored -> {}).endHandler(ignored -> cancel.run()).resume();
  }

  private static void stopBody(HttpServerRequest request) {
    if (request.version() == HttpVersion.HTTP_2) {
      request.response().reset(Http2Error.NO_ERROR.code());
    } else {
      request.connection().close();
    }
  }
}
