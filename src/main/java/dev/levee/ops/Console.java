package dev.levee.ops;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.Resources;
import dev.levee.deals.Showcase;
import dev.levee.http.Json;
import dev.levee.mysql.Database;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.vertx.http.ManagementInterface;
import io.smallrye.mutiny.Uni;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The live page on the management port. The pod keeps no history for it: the page asks for running
 * totals and works out the rates, so nothing happens here while nobody looks.
 */
@Singleton
final class Console {
  private static final String PATH = "/q/console";
  private static final String SCRIPT = "text/javascript; charset=utf-8";
  private static final String STYLE = "text/css; charset=utf-8";

  private static final Map<String, String> ASSETS =
      Map.of(
          "console.js", SCRIPT,
          "console.css", STYLE,
          "uplot/uPlot.iife.min.js", SCRIPT,
          "uplot/uPlot.min.css", STYLE);

  /** However many people look, MySQL is asked for the deal once in this time. */
  private static final Duration DEAL_LIFE = Duration.ofSeconds(2);

  private final PodStatus status;
  private final MeterRegistry meters;
  private final Uni<ObjectNode> deal;

  Console(PodStatus status, MeterRegistry meters, Showcase showcase, Database database) {
    this.status = status;
    this.meters = meters;
    deal =
        Uni.createFrom()
            .deferred(() -> showcase.read(database.console))
            .memoize()
            .forFixedDuration(DEAL_LIFE);
  }

  void mount(@Observes ManagementInterface management) {
    Router router = management.router();
    router
        .get(PATH)
        .handler(context -> sendFile(context, "index.html", "text/html; charset=utf-8"));
    ASSETS.forEach(
        (file, type) ->
            router.get(PATH + "/" + file).handler(context -> sendFile(context, file, type)));
    router.get(PATH + "/state").handler(context -> sendJson(context, state()));
    // Apart from the state, so that the plots go on while MySQL hangs.
    router
        .get(PATH + "/deal")
        .handler(
            context ->
                deal.subscribe()
                    .with(
                        json -> sendJson(context, json),
                        failure -> context.response().setStatusCode(503).end()));
  }

  private ObjectNode state() {
    ObjectNode state = status.known().put("time", System.currentTimeMillis());
    totals("levee.answers", "tier").forEach(state.putObject("answers")::put);
    totals("levee.mysql.requests", "lane").forEach(state.putObject("mysql")::put);
    totals("levee.responses", "status").forEach(state.putObject("responses")::put);
    totals("levee.reservations", "outcome").forEach(state.putObject("reservations")::put);
    return state;
  }

  private Map<String, Long> totals(String name, String label) {
    Map<String, Long> totals = new TreeMap<>();
    for (Counter counter : meters.find(name).counters()) {
      Optional.ofNullable(counter.getId().getTag(label))
          .ifPresent(value -> totals.merge(value, (long) counter.count(), Long::sum));
    }
    return totals;
  }

  private static void sendFile(RoutingContext context, String file, String type) {
    try {
      send(context, type, Resources.toByteArray(Resources.getResource("console/" + file)));
    } catch (IOException failure) {
      context.fail(failure);
    }
  }

  private static void sendJson(RoutingContext context, ObjectNode json) {
    send(context, "application/json", Json.encode(json).bytes());
  }

  private static void send(RoutingContext context, String type, byte[] body) {
    context
        .response()
        .putHeader(HttpHeaders.CONTENT_TYPE, type)
        .putHeader(HttpHeaders.CACHE_CONTROL, "no-store")
        .putHeader("x-content-type-options", "nosniff")
        .putHeader("content-security-policy", "default-src 'self'; img-src data:")
        .end(Buffer.buffer(body));
  }
}
