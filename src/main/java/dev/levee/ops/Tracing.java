package dev.levee.ops;

import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.quarkus.vertx.VertxOptionsCustomizer;
import io.vertx.core.MultiMap;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.metrics.MetricsOptions;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.jspecify.annotations.Nullable;

/**
 * One span for each request, once a collector is named. Quarkus's own spans would carry the URL and
 * the SQL, and so user ids and email addresses: these carry nothing that a client wrote but the
 * parent's id. Switched off, nothing of this is on a request's way.
 */
@Singleton
final class Tracing implements VertxOptionsCustomizer {
  /** Ahead of the cached reads, whose handler has the same order. */
  private static final int FIRST = 1;

  /** Group 1 is what comes before an id, and group 2 what follows it. */
  private static final Pattern WITH_ID =
      Pattern.compile(
          "(/v1/(?:products|users|inventory|reservations|deals/slots|deals/candidates)/)[^/]+"
              + "(|/counts|/adjustments|/confirm|/cancel|/fulfill)");

  private static final Pattern WITHOUT_ID =
      Pattern.compile(
          "/v1/(?:(?:import/|export/)?(?:products|users|inventory)|reservations|deals|deals/candidates"
              + "|admin/status|admin/flush)");

  private static final Set<HttpMethod> METHODS = Set.copyOf(HttpMethod.values());

  private static final TextMapGetter<MultiMap> TRACE_PARENT =
      new TextMapGetter<>() {
        @Override
        public Iterable<String> keys(MultiMap headers) {
          return List.of("traceparent");
        }

        @Override
        public @Nullable String get(@Nullable MultiMap headers, String name) {
          return headers != null && name.equals("traceparent") ? headers.get(name) : null;
        }
      };

  /** The extension hooks into every request and connection, even when it is switched off. */
  @Override
  public void accept(VertxOptions options) {
    options.setMetricsOptions(new MetricsOptions()).setTracingOptions(null);
  }

  static void mount(
      @Observes @Priority(FIRST) Router router,
      @ConfigProperty(name = "quarkus.otel.sdk.disabled") boolean disabled,
      OpenTelemetry telemetry) {
    if (!disabled) {
      Tracer tracer = telemetry.getTracer("levee");
      router.route().order(Integer.MIN_VALUE).handler(context -> trace(tracer, context));
    }
  }

  /** The path without its id. A path that Levee does not serve could hold anything. */
  static Optional<String> route(String path) {
    Matcher parts = WITH_ID.matcher(path);
    return parts.matches()
        ? Optional.of(parts.group(1) + "{id}" + parts.group(2))
        : Optional.of(path).filter(WITHOUT_ID.asMatchPredicate());
  }

  private static void trace(Tracer tracer, RoutingContext context) {
    HttpServerRequest request = context.request();
    String method = METHODS.contains(request.method()) ? request.method().name() : "_OTHER";
    Span span =
        tracer
            .spanBuilder(method)
            .setSpanKind(SpanKind.SERVER)
            .setParent(
                W3CTraceContextPropagator.getInstance()
                    .extract(Context.root(), request.headers(), TRACE_PARENT))
            .startSpan();
    if (span.isRecording()) {
      span.setAttribute("http.request.method", method);
      route(request.path())
          .ifPresent(
              route -> span.updateName(method + " " + route).setAttribute("http.route", route));
      context.addEndHandler(ended -> end(span, context.response(), ended.succeeded()));
    }
    context.next();
  }

  private static void end(Span span, HttpServerResponse response, boolean answered) {
    if (answered) {
      span.setAttribute("http.response.status_code", response.getStatusCode());
      Optional.ofNullable(response.headers().get("cache-status"))
          .ifPresent(status -> span.setAttribute("levee.cache_status", status));
    }
    if (!answered || response.getStatusCode() >= 500) {
      span.setStatus(StatusCode.ERROR);
    }
    span.end();
  }
}
