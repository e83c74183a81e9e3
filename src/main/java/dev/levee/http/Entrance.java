package dev.levee.http;

import com.google.common.base.CharMatcher;
import io.netty.handler.codec.http2.Http2Exception;
import io.quarkus.vertx.http.ManagementInterface;
import io.vertx.core.http.HttpClosedException;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.StreamResetException;
import io.vertx.core.http.impl.HttpServerRequestInternal;
import io.vertx.core.impl.ContextInternal;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.net.SocketException;
import java.net.URI;
import java.net.URISyntaxException;

/** A request's first route, on either port. It deals with clients that misbehave. */
@Singleton
final class Entrance {
  static final int ORDER = Integer.MIN_VALUE;

  private final Responder responder;

  Entrance(Responder responder) {
    this.responder = responder;
  }

  void mount(@Observes Router router) {
    router
        .route()
        .order(ORDER)
        .handler(Entrance::awaitReading)
        .handler(Entrance::markCrossOrigin)
        .handler(this::checkUrl)
        .failureHandler(Entrance::endClientsFailure);
  }

  void mountOnManagement(@Observes ManagementInterface management) {
    mount(management.router());
  }

  /** One HTTP/2 read can ask for hundreds of answers, which a silent client should not cost. */
  private static void awaitReading(RoutingContext context) {
    HttpServerRequest request = context.request();
    if (request.version() != HttpVersion.HTTP_2) {
      context.next();
      return;
    }
    ContextInternal own = (ContextInternal) ((HttpServerRequestInternal) request).context();
    ClientConnection.of(request)
        .whenReading(
            () -> {
              if (!request.response().closed()) {
                own.dispatch(context::next);
              }
            });
  }

  /** Quarkus's CORS filter answers by the origin, and does not say so. */
  private static void markCrossOrigin(RoutingContext context) {
    if (context.request().headers().contains(HttpHeaders.ORIGIN)) {
      context.response().headers().set(HttpHeaders.VARY, Responder.ORIGIN);
    }
    context.next();
  }

  /** Quarkus would log a stack trace for each request that lacks a host or is broken off. */
  private static void endClientsFailure(RoutingContext context) {
    Throwable failure = context.failure();
    if (context.statusCode() == 400 && !context.response().headWritten()) {
      context.request().resume().response().setStatusCode(400).end();
    } else if (!(failure instanceof HttpClosedException
        || failure instanceof StreamResetException
        || failure instanceof Http2Exception
        || failure instanceof SocketException)) {
      context.next();
    }
  }

  private void checkUrl(RoutingContext context) {
    if (isValid(context.request().uri())) {
      context.next();
    } else {
      responder.fail(context.request(), Problem.malformed("The URL must be percent-encoded."));
      context.request().resume();
    }
  }

  private static boolean isValid(String url) {
    try {
      return CharMatcher.ascii().matchesAllOf(new URI(url).toString());
    } catch (URISyntaxException invalid) {
      return false;
    }
  }
}
