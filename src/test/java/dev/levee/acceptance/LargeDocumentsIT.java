package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.itemIds;
import static dev.levee.acceptance.Bodies.json;
import static dev.levee.acceptance.Bodies.objects;
import static dev.levee.acceptance.Bodies.offer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Lists;
import dev.levee.stack.Http.Call;
import dev.levee.stack.Load;
import dev.levee.stack.Pod;
import dev.levee.stack.QueryLog;
import dev.levee.stack.Reply;
import dev.levee.stack.Stack;
import dev.levee.stack.Unchecked;
import dev.levee.timing.Deadline;
import dev.levee.timing.Timing;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Documents of the largest size, on pods with the heap that the manifests give them. */
class LargeDocumentsIT extends Acceptance {
  private static final int MEGABYTE = 1 << 20;
  private static final int TEXT = 65_000;
  private static final List<String> IDS =
      IntStream.range(1000, 2000).mapToObj(n -> "big" + n).toList();

  /** A page, and what the servers say beside it. */
  private static final long PAGE_TRAFFIC = 4L * MEGABYTE;

  @Override
  Optional<Stack> ownStack() {
    Stack stack = new Stack().with("LEVEE_DEALS_SLOT", "30d").with("LEVEE_AUDIT_INTERVAL", "0");
    List<Pod> pods = List.of(stack.addPod(Map.of()), stack.addPod(Map.of()));
    pods.forEach(pod -> pod.withHeap(153).launch());
    pods.forEach(Pod::awaitReady);
    stack
        .database()
        .execute(
            """
            INSERT INTO products (id, name, description, category, price, currency, attributes)
            WITH RECURSIVE numbers (n) AS (SELECT 1000 UNION ALL SELECT n + 1 FROM numbers WHERE n < 1999)
            SELECT CONCAT('big', n), 'Large', REPEAT('d', ?), 'large', 10, 'GBP', JSON_OBJECT('a', REPEAT('a', ?))
              FROM numbers""",
            TEXT,
            TEXT);
    return Optional.of(stack);
  }

  @BeforeEach
  void startCold() {
    shop.pods().stream().filter(pod -> !pod.isAlive()).forEach(Pod::start);
    untilServed(() -> a.admin("POST", "/v1/admin/flush"));
    awaitSettled();
  }

  @AfterEach
  void noPodHasRunOutOfMemory() {
    for (Pod pod : shop.pods()) {
      assertThat(pod.log()).doesNotContain("OutOfMemoryError");
      assertThat(pod.isAlive()).isTrue();
    }
  }

  @Test
  @Timing
  void aHotSetLargerThanTheCacheLeavesPodsAliveAndIdle() {
    for (List<String> few : Lists.partition(IDS, 10)) {
      for (int read = 0; read < 3; read++) {
        Load.run(10, 10, i -> a.getProduct(few.get(i)), (reply, i) -> reply.expect(200, 503));
      }
    }
    // Pods tell each other of their hot keys every five seconds, and refresh them every second.
    awaitIdleFor(Duration.ofSeconds(6));

    b.pod().stop();
    b.pod().start();

    awaitIdleFor(Duration.ofSeconds(2));
    List<String> hot = hotIds("product");

    Reply latest = b.getProduct(hot.get(hot.size() - 1)).send().expect(200);
    assertWhole(List.of(latest.json()));
    assertAnsweredBy(LOCAL, latest);
    // About 160 fit. How many are hit at all depends on the order in which their loads end.
    Deadline.expect(() -> assertThat(hot).hasSizeGreaterThan(200));
  }

  @Test
  void aPageLoadsAboutWhatItSends() {
    for (Client pod : pods()) {
      long before = sentByServers();

      JsonObject page = untilServed(() -> pod.get("/v1/products?limit=500")).json();

      assertThat(sentByServers() - before).isLessThan(PAGE_TRAFFIC);
      assertThat(itemIds(page)).isEqualTo(IDS.subList(0, 9));
      assertWhole(objects(page, "items"));
      String next = "/v1/products?limit=500&after=" + page.getString("next");
      assertThat(itemIds(untilServed(() -> pod.get(next)).json())).isEqualTo(IDS.subList(9, 18));
    }
  }

  @Test
  void aPageOfUsersLoadsAboutWhatItSends() {
    storeLargeUsers(200);
    long before = sentByServers();

    untilServed(() -> a.admin("GET", "/v1/users?limit=500"));

    assertThat(sentByServers() - before).isLessThan(PAGE_TRAFFIC);
    assertThat(a.readAll("/v1/users?limit=500"))
        .extracting(user -> user.getString("id"))
        .isEqualTo(IDS.subList(0, 200));
  }

  @Test
  void anExportThatMeetsLargeRowsAfterSmallOnesTakesThemInSteps() {
    storeLargeUsers(200);
    database.execute("UPDATE users SET attributes = NULL WHERE id < 'big1004'");

    try (QueryLog log = database.queryLog()) {
      assertThat(a.export("users"))
          .extracting(user -> user.getString("id"))
          .isEqualTo(IDS.subList(0, 200));

      assertThat(log.count("chores", "attributes FROM users")).isGreaterThan(10);
    }
  }

  @Test
  void aCrowdOfMultiGetsIsServedOrRefused() {
    IntFunction<List<String>> ids = i -> IDS.subList(i % 5 * 200, i % 5 * 200 + 200);
    IntFunction<Call> multiGet = i -> a.get("/v1/products" + Client.idQuery(ids.apply(i)));

    Load.run(10, 10, multiGet, (reply, i) -> reply.expect(200, 503));

    JsonObject alone = untilServed(() -> multiGet.apply(0)).json();
    assertThat(itemIds(alone)).isEqualTo(ids.apply(0));
    assertWhole(objects(alone, "items"));
  }

  @Test
  void aCrowdAtDealPagesIsServedOrRefused() {
    List<JsonObject> offers = IDS.stream().map(id -> offer(id, 1)).toList();
    untilServed(() -> a.putSlot(runningSlot(), offers));
    IntFunction<Call> page = i -> a.get("/v1/deals?size=200&page=" + (i % 5 + 1));

    Load.run(10, 10, page, (reply, i) -> reply.expect(200, 503));

    assertThat(Bodies.dealIds(untilServed(() -> page.apply(0)).json()))
        .isEqualTo(IDS.subList(0, 200));
  }

  @Test
  void smallPatchesOfLargeProductsKeepTheirText() {
    IntFunction<Call> patch =
        i -> a.admin("PATCH", "/v1/products/" + IDS.get(i), json("{'price':11}"));

    List<Reply> replies = Load.replies(300, 300, patch);

    assertThat(replies).allSatisfy(reply -> reply.expect(200, 503));
    List<JsonObject> patched = replies.stream().filter(Reply::succeeded).map(Reply::json).toList();
    assertWhole(patched);
    assertThat(database.column("SELECT id FROM products WHERE price = 11"))
        .containsAll(patched.stream().map(product -> product.getString("id")).toList());
    assertThat(
            database.number(
                "SELECT COUNT(*) FROM products WHERE LENGTH(description) = ? AND LENGTH(attributes) > ?",
                TEXT,
                TEXT))
        .isEqualTo(IDS.size());
    assertWhole(List.of(untilServed(() -> patch.apply(0)).json()));
  }

  private void storeLargeUsers(int count) {
    database.execute(
        """
        REPLACE INTO users (id, name, email, attributes)
        SELECT id, name, CONCAT(id, '@example.com'), attributes FROM products WHERE id < ?""",
        IDS.get(count));
  }

  private void awaitIdleFor(Duration time) {
    await()
        .atMost(Duration.ofSeconds(40))
        .until(
            () -> {
              long before = sentByServers();
              long end = System.nanoTime() + time.toNanos();
              while (System.nanoTime() - end < 0) {
                Unchecked.sleep(Duration.ofMillis(250));
                if (sentByServers() - before > MEGABYTE) {
                  return false;
                }
              }
              return true;
            });
  }

  private static void assertWhole(List<JsonObject> products) {
    for (JsonObject product : products) {
      assertThat(product.getString("description").length()).isEqualTo(TEXT);
      assertThat(product.getJsonObject("attributes").getString("a").length()).isEqualTo(TEXT);
    }
  }

  private static Reply untilServed(Supplier<Call> request) {
    return await()
        .until(() -> request.get().send(), reply -> reply.status() != 503)
        .expect(200, 201, 204);
  }

  /** The bytes that Redis and MySQL have sent. */
  private long sentByServers() {
    String stats = shop.redis().call("INFO", "stats");
    return Long.parseLong(stats.replaceAll("(?s).*total_net_output_bytes:(\\d+).*", "$1"))
        + Long.parseLong(database.rows("SHOW GLOBAL STATUS LIKE 'Bytes_sent'").get(0).get(1));
  }
}
