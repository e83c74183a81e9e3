package dev.levee.ops;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.levee.stack.Database;
import dev.levee.stack.Http;
import dev.levee.stack.Load;
import dev.levee.stack.Machine;
import dev.levee.stack.Pod;
import dev.levee.stack.Proxy;
import dev.levee.stack.Stack;
import dev.levee.stack.Tokens;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A pod with JSON logs and traces switched on. */
class TelemetryIT {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final String USER = "user-55102";
  private static final String EMAIL = "someone-55102@example.com";

  /** Protocol Buffers keep text as it is, so one character for each byte lets it be searched. */
  private static final StringBuffer EXPORTED = new StringBuffer();

  private static HttpServer collector;
  private static Stack shop;
  private static Proxy mysql;
  private static Pod pod;

  @BeforeAll
  static void openShop() throws IOException {
    collector = HttpServer.create(new InetSocketAddress(Machine.LOOPBACK, 0), 0);
    collector.createContext(
        "/v1/traces",
        exchange -> {
          EXPORTED.append(new String(exchange.getRequestBody().readAllBytes(), ISO_8859_1));
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    collector.start();
    shop = new Stack();
    Database database = shop.database();
    mysql = new Proxy(database.server().port());
    pod =
        shop.with(database.settings(mysql.port()))
            .addPod(
                Map.of(
                    "QUARKUS_LOG_CONSOLE_JSON_ENABLED", "true",
                    "QUARKUS_OTEL_SDK_DISABLED", "false",
                    "QUARKUS_OTEL_TRACES_SAMPLER_ARG", "1",
                    "QUARKUS_OTEL_BSP_SCHEDULE_DELAY", "100ms",
                    "QUARKUS_OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf",
                    "QUARKUS_OTEL_EXPORTER_OTLP_ENDPOINT",
                        "http://%s:%d"
                            .formatted(Machine.LOOPBACK, collector.getAddress().getPort())));
    pod.start();
  }

  @AfterAll
  static void closeShop() {
    shop.close();
    mysql.close();
    collector.stop(0);
  }

  @Test
  void spansJoinTheCallersTraceAndHoldNothingPersonal() {
    Http http = pod.http();
    String token = Tokens.of(USER);
    String trace = "5f0c1e2d3b4a59687766554433221100";
    http.put("/v1/users/" + USER, JsonObject.of("name", "Somebody", "email", EMAIL))
        .as(token)
        .send()
        .expect(201);
    http.get("/v1/users?email=" + EMAIL).as(Tokens.ADMIN).send().expect(200);
    http.get("/v1/reservations?userId=" + USER).as(token).send().expect(200);
    http.get("/v1/" + USER).send().expect(404);
    http.get("/v1/users/" + USER)
        .as(token)
        .header("traceparent", "00-" + trace + "-0102030405060708-01")
        .header("tracestate", "who=" + USER)
        .header("baggage", "who=" + USER)
        .header("User-Agent", USER)
        .send()
        .expect(200);

    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(EXPORTED.toString())
                    .contains("PUT /v1/users/{id}", "GET /v1/users/{id}", "GET /v1/reservations")
                    .contains("http.response.status_code", "levee; fwd=miss")
                    .contains(new String(HexFormat.of().parseHex(trace), ISO_8859_1)));
    assertThat(EXPORTED.toString())
        .doesNotContain("55102", "Somebody", token, Tokens.ADMIN, "SELECT", "/q/");
  }

  @Test
  void anOutageLogsItsChangesOfStateInJson() {
    int before = messages().size();
    mysql.refuse();
    shop.redis().kill();
    await().atMost(PATIENCE).until(() -> !pod.status().getJsonObject("lease").getBoolean("held"));
    Load.run(
        2000,
        50,
        n ->
            n % 2 == 0
                ? pod.http().get("/v1/products/p" + n)
                : pod.http()
                    .put("/v1/users/u" + n, JsonObject.of("name", "Somebody", "email", EMAIL))
                    .as(Tokens.ADMIN),
        (reply, n) -> reply.expect(503));
    await()
        .atMost(PATIENCE)
        .until(() -> messages().stream().anyMatch(line -> line.startsWith("Redis at")));
    mysql.mend();
    shop.redis().start();
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () -> {
              pod.http().get("/v1/products").send().expect(200);
              // Loads and queries have breakers of their own, which must not stay open for the next
              // test.
              pod.http()
                  .put(
                      "/v1/products/back",
                      JsonObject.of("name", "Back", "price", 1, "currency", "GBP"))
                  .as(Tokens.ADMIN)
                  .send();
              pod.http().get("/v1/products/back").send().expect(200);
              pod.http().get("/v1/users").as(Tokens.ADMIN).send().expect(200);
              assertThat(messages())
                  .contains("The change log: back to normal")
                  .anyMatch(line -> line.matches("Redis at .*: back to normal"));
            });

    // At most a line each way for each lane, for the log and for Redis.
    assertThat(messages().stream().skip(before))
        .anyMatch(line -> line.startsWith("The change log: cannot be read"))
        .hasSizeLessThan(24);
    assertThat(pod.log()).doesNotContain(EMAIL, Database.PASSWORD, Tokens.ADMIN);
  }

  @Test
  void swaggerUiIsOffUnlessAskedFor() {
    pod.management().get("/q/swagger-ui/").send().expect(404);
  }

  /** Fails on a line that is not JSON, but for the JVM's own warnings. */
  private static List<String> messages() {
    return pod.log()
        .lines()
        .filter(line -> !line.startsWith("WARNING: "))
        .map(line -> new JsonObject(line).getString("message"))
        .toList();
  }
}
