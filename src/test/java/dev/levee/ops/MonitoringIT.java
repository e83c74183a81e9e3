package dev.levee.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.levee.stack.Machine;
import dev.levee.stack.Pod;
import dev.levee.stack.Scrape;
import dev.levee.stack.Stack;
import dev.levee.stack.Tokens;
import dev.levee.stack.Unchecked;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The dashboard, the alerts and the manual, against the metrics of a real pod. */
class MonitoringIT {
  private static final Pattern SELECTOR = Pattern.compile("levee_\\w+(\\{[^}]*})?");
  private static final Pattern LEGEND_LABEL = Pattern.compile("\\{\\{(\\w+)}}");

  private static Stack shop;
  private static Scrape idle;
  private static Scrape used;

  @BeforeAll
  static void useShop() {
    shop = new Stack().startPods(1);
    Pod pod = shop.a();
    idle = Scrape.of(pod);
    pod.http()
        .put("/v1/products/p", JsonObject.of("name", "Mug", "price", 1, "currency", "EUR"))
        .as(Tokens.ADMIN)
        .send()
        .expect(201);
    pod.http().get("/v1/products/p").send().expect(200);
    pod.http().get("/v1/products/made-up?_=1").send().expect(404);
    pod.http().get("/made/up").send().expect(404);
    used = Scrape.of(pod);
  }

  @AfterAll
  static void closeShop() {
    shop.close();
  }

  @Test
  void everySeriesExistsFromTheStartSoClientsCanAddNone() {
    assertThat(names(used, "levee_.*|http_.*")).hasSameElementsAs(names(idle, "levee_.*|http_.*"));
  }

  @Test
  void theManualListsEveryMetric() throws IOException {
    assertThat(Files.readString(Path.of("docs/monitoring.md")))
        .contains(
            names(used, "levee_.*").stream()
                .map(series -> series.replaceAll("(_count|_sum|_max|_bucket)?(\\{.*)?$", ""))
                .toList());
  }

  @Test
  void everyDashboardQueryFindsSeriesWithTheLabelsOfItsLegend() {
    List<String> queries = new ArrayList<>();
    for (JsonNode target : read("dashboard.json").findParents("expr")) {
      String query =
          target
              .get("expr")
              .asText()
              .replace("$__rate_interval", "2m")
              .replaceAll("\\$(namespace|instance)", ".*");
      queries.add(query);
      LEGEND_LABEL
          .matcher(target.get("legendFormat").asText())
          .results()
          .forEach(label -> queries.add(having(query, label.group(1))));
    }
    assertFindSeries(queries);
  }

  @Test
  void everyAlertSelectsRealSeriesAndHasItsRunbookEntry() throws IOException {
    String runbook = Files.readString(Path.of("docs/runbook.md"));
    List<String> tested = read("alerts.test.yaml").findValuesAsText("alertname");
    List<String> selectors = new ArrayList<>();
    for (JsonNode rule : read("alerts.yaml").findParents("alert")) {
      String name = rule.get("alert").asText();
      assertThat(runbook).contains("\n## " + name + "\n");
      assertThat(rule.at("/annotations/runbook").asText())
          .isEqualTo("docs/runbook.md#" + name.toLowerCase(Locale.ROOT));
      assertThat(tested).contains(name);
      SELECTOR
          .matcher(rule.get("expr").asText())
          .results()
          .map(MatchResult::group)
          .forEach(selectors::add);
    }
    assertFindSeries(selectors);
  }

  @Test
  void theCheckOfQueriesCanFail() {
    assertFindSeries(List.of(having("levee_answers_total", "tier")));
    for (String query :
        List.of("levee_answers_total{tier=\"disk\"}", having("sum(levee_answers_total)", "tier"))) {
      assertThatThrownBy(() -> assertFindSeries(List.of(query))).hasMessageContaining("FAILED");
    }
  }

  @Test
  void aHoldThatCannotBeReleasedCountsAsOverdue() throws SQLException {
    shop.database().execute("INSERT INTO inventory (product_id, on_hand) VALUES ('p', 5)");
    shop.a()
        .http()
        .post(
            "/v1/reservations",
            JsonObject.of("lines", JsonArray.of(JsonObject.of("productId", "p", "quantity", 1))))
        .header("Idempotency-Key", "order")
        .as(Tokens.CHECKOUT)
        .send()
        .expect(201);
    try (Connection other = shop.database().connect()) {
      other.setAutoCommit(false);
      other.createStatement().execute("SELECT * FROM inventory FOR UPDATE");
      shop.database().execute("UPDATE reservations SET expires_at = 0");
      awaitOverdue(1);
    }
    awaitOverdue(0);
  }

  private static void awaitOverdue(int holds) {
    await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> Scrape.of(shop.a()).sum("levee_holds_overdue") == holds);
  }

  /** The query's series that have the label. */
  private static String having(String query, String label) {
    return ("label_replace(%s, 'has', 'yes', '%s', '.+')"
            + " and on (has) label_replace(vector(1), 'has', 'yes', '', '')")
        .formatted(query, label);
  }

  /** Prometheus's own engine runs the queries over the pod's two scrapes, a minute apart. */
  private static void assertFindSeries(List<String> queries) {
    assumeTrue(
        !Machine.run("sh", "-c", "command -v promtool || true").isBlank(),
        "There is no promtool on the PATH");
    assertThat(queries).isNotEmpty();
    JsonArray input = new JsonArray();
    for (String series : names(used, "(levee|jvm|process)_.*")) {
      String labelled =
          series.contains("{")
              ? series.replaceFirst("\\{", "{instance=\"a\",")
              : series + "{instance=\"a\"}";
      String values = idle.series().getOrDefault(series, 0.0) + " " + used.series().get(series);
      input.add(JsonObject.of("series", labelled, "values", values));
    }
    JsonArray one = JsonArray.of(JsonObject.of("labels", "{}", "value", 1));
    JsonArray checks = new JsonArray();
    for (String query : queries) {
      checks.add(
          JsonObject.of("expr", "group(" + query + ")", "eval_time", "1m", "exp_samples", one));
    }
    JsonObject test =
        JsonObject.of("interval", "1m", "input_series", input, "promql_expr_test", checks);
    Path file = Machine.folder("promtool").resolve("test.json");
    Unchecked.run(
        () -> Files.writeString(file, JsonObject.of("tests", JsonArray.of(test)).encode()));
    Machine.run("promtool", "test", "rules", file.toString());
  }

  private static List<String> names(Scrape scrape, String regex) {
    return scrape.series().keySet().stream().filter(name -> name.matches(regex)).toList();
  }

  private static JsonNode read(String file) {
    return Unchecked.get(() -> new YAMLMapper().readTree(Path.of("k8s/monitoring", file).toFile()));
  }
}
