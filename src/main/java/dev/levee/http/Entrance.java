package dev.levee.http;

import com.google.common.base.CharMatcher;
import io.quarkus.vertx.http.ManagementInterface;
import io.vertx.core.http.impl.Http1xServerConnection;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.net.URI;
import java.net.URISyntaxException;

/** A request's first route, which limits its connection and refuses a URL that cannot be parsed. */
@Singleton
final class Entrance {
  static final int ORDER = Integer.MIN_VALUE;

  private final Responder responder;

  Entrance(Responder responder) {
    this.responder = responder;
  }

  void mount(@Observes Router router) {
    // A request without a host or a path starts as a failure.
    router
        .route()
        .order(ORDER)
        .handler(Entrance::limit)
        .failureHandler(Entrance::limit)
        .handler(this::checkUrl);
  }

  void mountOnManagement(@Observes ManagementInterface management) {
    mount(management.router());
  }

  private static void limit(RoutingContext context) {
    if (context.request().connection() instanceof Http1xServerConnection connection) {
      Pipelining.limit(connection);
    }
    context.next();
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
