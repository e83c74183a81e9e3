package dev.levee.http;

import com.google.common.base.Splitter;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.impl.Http1xServerConnection;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.jspecify.annotations.Nullable;

/**
 * The cached reads, answered ahead of Quarkus REST, whose dispatch costs more than a hit does. Hits
 * and misses alike come this way, and go through the same {@link Api} as every other request.
 */
@Singleton
public final class Reads {
  private record Route(
      List<String> pattern, Access access, Set<String> parameters, Api.Endpoint endpoint) {
    boolean matches(List<String> segments) {
      if (segments.size() != pattern.size()) {
        return false;
      }
      for (int i = 1; i < pattern.size(); i++) {
        if (!pattern.get(i).equals(segments.get(i)) && !pattern.get(i).startsWith("{")) {
          return false;
        }
      }
      return true;
    }
  }

  private static final Pattern DOTS = Pattern.compile("(?i)(\\.|%2e){1,2}");

  /** After Quarkus's CORS filter. */
  private static final int AFTER_FILTERS = 1;

  private final Api api;
  private final Responder responder;
  private final List<Route> routes = new CopyOnWriteArrayList<>();
  private final Shortcut shortcut = new Shortcut(this::handle);

  Reads(Api api, Responder responder) {
    this.api = api;
    this.responder = responder;
  }

  /** A segment in braces matches any. */
  public void serve(String pattern, Access access, Api.Endpoint endpoint) {
    serve(pattern, access, Set.of(), endpoint);
  }

  /** The same, for a read that takes a query. */
  public void serve(String pattern, Access access, Set<String> parameters, Api.Endpoint endpoint) {
    routes.add(new Route(Splitter.on('/').splitToList(pattern), access, parameters, endpoint));
  }

  /** Tracing is a route, so it would not see a request that took the shortcut. */
  void mount(
      @Observes Router router,
      @ConfigProperty(name = "quarkus.otel.sdk.disabled") boolean untraced) {
    router
        .route()
        .order(Entrance.ORDER + 1)
        .handler(
            context -> {
              if (untraced
                  && context.request().connection() instanceof Http1xServerConnection connection) {
                shortcut.openFor(connection);
              }
              route(context, !isCrossOrigin(context));
            });
    router.route().order(AFTER_FILTERS).handler(context -> route(context, isCrossOrigin(context)));
  }

  void drain(@Observes ShutdownDelayInitiatedEvent event) throws InterruptedException {
    shortcut.close(Api.DEADLINE);
  }

  /** Whether the request's path is one of these, whatever its method. */
  boolean knows(HttpServerRequest request) {
    return routeOf(new Call(request)) != null;
  }

  private void route(RoutingContext context, boolean due) {
    if (due && handle(context.request())) {
      context.request().resume();
    } else {
      context.next();
    }
  }

  private static boolean isCrossOrigin(RoutingContext context) {
    return context.request().headers().contains(HttpHeaders.ORIGIN);
  }

  /** Whether the request is taken care of. */
  private boolean handle(HttpServerRequest request) {
    Call call = new Call(request);
    Problem problem = checkTarget(call);
    if (problem != null) {
      responder.fail(request, problem);
      return true;
    }
    Route route = Responder.isRead(request) ? routeOf(call) : null;
    if (route != null) {
      api.read(call, route.access(), route.parameters(), route.endpoint());
    }
    return route != null;
  }

  private @Nullable Route routeOf(Call call) {
    for (Route route : routes) {
      if (route.matches(call.segments())) {
        return route;
      }
    }
    return null;
  }

  /**
   * The router tidies paths up, after which it and an endpoint would disagree on which id is meant.
   */
  private static @Nullable Problem checkTarget(Call call) {
    List<String> segments = call.segments();
    for (int i = 1; i < segments.size(); i++) {
      String segment = segments.get(i);
      if (segment.isEmpty()) {
        return Problem.notFound();
      }
      if ((segment.charAt(0) == '.' || segment.charAt(0) == '%')
          && DOTS.matcher(segment).matches()) {
        return Problem.invalid("id", "must not be . or ..");
      }
    }
    return null;
  }
}
