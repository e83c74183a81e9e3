package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.newId;
import static org.assertj.core.api.Assertions.assertThat;

import dev.levee.stack.Load;
import dev.levee.stack.QueryLog;
import dev.levee.stack.Reply;
import dev.levee.stack.Unchecked;
import dev.levee.timing.Deadline;
import dev.levee.timing.Timing;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What floods of reads cost MySQL, counted in its own log. */
class ShieldIT extends Acceptance {
  @ParameterizedTest
  @ValueSource(strings = {"products", "users", "inventory"})
  @Timing
  void unknownIdsStopAtTheFilter(String kind) {
    int reads = kind.equals("products") ? Trial.size(20_000, 100_000) : 2_000;
    String stem = newId();

    try (QueryLog log = database.queryLog()) {
      Load.run(
          reads,
          16,
          i -> pod(i).admin("GET", "/v1/" + kind + "/" + stem + i),
          (reply, i) -> reply.expect(404));

      long queries = log.count("loads", stem);
      Trial.report("%d unknown %s ids, %d queries", reads, kind, queries);
      Deadline.expect(() -> assertThat(queries).isLessThanOrEqualTo(10));
    }
  }

  @Test
  @Timing
  void anAbsenceThatPassesTheFilterIsLoadedOnce() {
    String id = a.newProduct(1);
    a.deleteProduct(id).send().expect(204);

    try (QueryLog log = database.queryLog()) {
      Load.run(200, 1, i -> pod(i).getProduct(id), (reply, i) -> reply.expect(404));

      Deadline.expect(() -> assertThat(log.count("loads", id)).isBetween(1L, 2L));
    }
  }

  /** Stock has no lock in Redis, so there each pod loads for itself. */
  @ParameterizedTest
  @CsvSource({"products, 1", "inventory, 2"})
  @Timing
  void aThousandReadersOfAColdKeyShareItsLoad(String kind, int queries) throws SQLException {
    String path = "/v1/" + kind + "/";
    String warm = a.newProduct(1);
    race(2000, 1000, i -> pod(i).get(path + warm)).forEach(reply -> reply.expect(200));
    String cold = a.newProduct(1);

    try (QueryLog log = database.queryLog();
        Connection rival = database.connect()) {
      // Slows the load down, so that the readers are sure to meet it under way.
      rival.createStatement().execute("LOCK TABLES products WRITE");
      List<CompletableFuture<Reply>> readers =
          IntStream.range(0, 1000).mapToObj(i -> pod(i).get(path + cold).start()).toList();
      Unchecked.sleep(Duration.ofMillis(300));
      rival.createStatement().execute("UNLOCK TABLES");

      readers.forEach(reader -> reader.join().expect(200));
      Deadline.expect(() -> assertThat(log.count("loads", cold)).isEqualTo(queries));
    }
  }

  @Test
  @Timing
  void aColdStartLoadsManyKeysWithEachQuery() {
    List<String> ids = a.newProducts(Trial.size(5_000, 100_000));
    a.admin("POST", "/v1/admin/flush").send().expect(200, 204);
    awaitSettled();

    try (QueryLog log = database.queryLog()) {
      Load.run(
          ids.size(), 256, i -> pod(i).getProduct(ids.get(i)), (reply, i) -> reply.expect(200));

      long queries = log.count("loads", "FROM products");
      Trial.report("%d cold keys at 256 connections, %d queries", ids.size(), queries);
      Deadline.expect(() -> assertThat(queries).isBetween(1L, ids.size() / 10L));
    }
  }

  @Test
  @Timing
  void aHitInMemoryAsksNeitherServer() {
    String id = a.newProduct(1);
    awaitInMemory(() -> a.getProduct(id));
    long before = redisCommands();

    try (QueryLog log = database.queryLog()) {
      Load.run(5_000, 8, i -> a.getProduct(id), (reply, i) -> reply.expect(200));

      Deadline.expect(() -> assertThat(log.count("loads", id)).isZero());
    }
    long background = redisCommands() - before;
    Trial.report("5000 hits, while Redis ran %d commands for all purposes", background);
    Deadline.expect(() -> assertThat(background).isLessThan(500));
  }

  private long redisCommands() {
    String stats = shop.redis().call("INFO", "stats");
    return Long.parseLong(stats.replaceAll("(?s).*total_commands_processed:(\\d+).*", "$1"));
  }
}
