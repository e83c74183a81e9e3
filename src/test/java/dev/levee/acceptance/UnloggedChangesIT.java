package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.dealIds;
import static dev.levee.acceptance.Bodies.itemIds;
import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.offer;
import static dev.levee.acceptance.Bodies.product;
import static dev.levee.acceptance.Bodies.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Reply;
import dev.levee.stack.Stack;
import dev.levee.stack.Unchecked;
import dev.levee.timing.Deadline;
import dev.levee.timing.Timing;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Changes that fire no trigger, and changes that the log no longer has. The auditor is off. */
class UnloggedChangesIT extends Acceptance {
  private List<String> ids;

  @Override
  Optional<Stack> ownStack() {
    return Optional.of(new Stack().with("LEVEE_AUDIT_INTERVAL", "0").startPods(2));
  }

  @BeforeEach
  void cacheSomeProducts() {
    awaitSettled();
    ids = a.newStocks(20, 5);
    awaitAllInMemory();
  }

  @Test
  void truncatedTablesAreGoneWithinASecond() {
    String id = ids.get(0);
    a.admin("PUT", "/v1/users/" + id, user()).send().expect(201);
    a.putSlot(runningSlot(), List.of(offer(id, 60))).send().expect(200, 201);
    List<String> paths =
        List.of("/v1/users/" + id, "/v1/inventory/" + id, "/v1/deals", "/v1/products");
    pods().forEach(pod -> paths.forEach(path -> awaitInMemory(() -> pod.admin("GET", path))));

    commitAndWaitASecond("TRUNCATE users; TRUNCATE inventory; TRUNCATE deal_items");
    for (Client pod : pods()) {
      pod.admin("GET", paths.get(0)).send().expect(404);
      assertThat(pod.available(id)).isZero();
      assertThat(dealIds(pod.read("/v1/deals"))).isEmpty();
    }

    commitAndWaitASecond("TRUNCATE products");
    for (Client pod : pods()) {
      ids.forEach(gone -> pod.getProduct(gone).send().expect(404));
      assertThat(itemIds(pod.read("/v1/products"))).isEmpty();
    }
  }

  @Test
  void aTableThatIsRefilledAtOnceLacksWhatWasLeftOut() {
    String last = database.column("SELECT MAX(id) FROM products").get(0);
    pods().forEach(pod -> awaitInMemory(() -> pod.getProduct(last)));

    commitAndWaitASecond(
        """
        LOCK TABLES products WRITE;
        CREATE TEMPORARY TABLE kept SELECT * FROM products WHERE id <> '%s';
        TRUNCATE products;
        INSERT INTO products SELECT * FROM kept"""
            .formatted(last));

    pods().forEach(pod -> pod.getProduct(last).send().expect(404));
  }

  @Test
  void aTruncateThatHasWaitedIsStillSeen() throws SQLException {
    CompletableFuture<?> truncate;
    try (Connection backup = database.connect()) {
      backup.createStatement().execute("LOCK INSTANCE FOR BACKUP");
      truncate = CompletableFuture.runAsync(() -> database.execute("TRUNCATE products"));
      Unchecked.sleep(Duration.ofSeconds(1));
      assertThat(truncate).isNotDone();
    }
    truncate.join();
    Unchecked.sleep(Duration.ofSeconds(1));

    pods().forEach(pod -> pod.getProduct(ids.get(0)).send().expect(404));
  }

  @Test
  void anAlterThatChangesValuesShowsWithinASecond() {
    String id = ids.get(0);
    a.putProduct(id, product(1).put("description", "Glows")).send().expect(200);
    awaitAllInMemory();

    // The definition ends as it began.
    commitAndWaitASecond(
        "ALTER TABLE products DROP COLUMN description, ADD COLUMN description TEXT AFTER name");
    pods()
        .forEach(
            pod ->
                assertThat(pod.getProduct(id).send().expect(200).text()).doesNotContain("Glows"));

    commitAndWaitASecond(
        "SET sql_mode = ''; ALTER TABLE products MODIFY name VARCHAR(3) NOT NULL; ALTER TABLE products MODIFY name VARCHAR(255) NOT NULL");
    pods()
        .forEach(
            pod ->
                assertThat(pod.getProduct(id).send().expect(200).json().getString("name"))
                    .isEqualTo("Lan"));
  }

  @Test
  @Timing
  void anotherTablesTruncateLeavesTheCacheWarm() {
    database.execute("CREATE TABLE scratch (n INT)");
    Unchecked.sleep(Duration.ofSeconds(1));
    awaitAllInMemory();

    commitAndWaitASecond("TRUNCATE scratch");

    List<Reply> replies = ids.stream().map(id -> b.getProduct(id).send().expect(200)).toList();
    Deadline.expect(() -> assertThat(replies).extracting(Reply::cacheStatus).containsOnly(LOCAL));
  }

  @Test
  void aCascadeIsSeenAndTheStatusNamesIt() {
    String id = ids.get(0);
    database.execute(
        """
        CREATE TABLE categories (name VARCHAR(64) PRIMARY KEY) COLLATE utf8mb4_0900_bin;
        INSERT INTO categories VALUES ('lamps');
        ALTER TABLE products ADD CONSTRAINT listed FOREIGN KEY (category) REFERENCES categories (name) ON DELETE CASCADE""");
    try {
      a.putProduct(id, product(1).put("category", "lamps")).send().expect(200);
      Unchecked.sleep(Duration.ofSeconds(1));
      pods().forEach(pod -> pod.price(id));

      commitAndWaitASecond("DELETE FROM categories");

      pods().forEach(pod -> pod.getProduct(id).send().expect(404));
      await()
          .untilAsserted(
              () ->
                  assertThat(b.pod().status().getJsonObject("lease").getString("problem"))
                      .contains("products has ON DELETE CASCADE"));
      String candidate = ids.get(1);
      a.admin("DELETE", "/v1/deals/slots/" + runningSlot()).send().expect(204, 404);
      a.admin("PUT", "/v1/deals/candidates/" + candidate, offer(candidate, 1)).send().expect(201);
      await().until(() -> dealIds(b.read("/v1/deals")).contains(candidate));
      a.deleteProduct(candidate).send().expect(204);
    } finally {
      commitAndWaitASecond("ALTER TABLE products DROP FOREIGN KEY listed");
    }
  }

  @Test
  void aPodThatJoinsBeforeAnyOtherHasNoticedDoesNotTrustRedis() {
    String id = ids.get(0);
    await().until(() -> !shop.redis().keys("*{product:" + id + "}").isEmpty());
    pods().forEach(pod -> pod.pod().freeze());
    try {
      // As if a native pod started, which takes less time than the others are believed for.
      database.execute("TRUNCATE products; UPDATE members SET seen = NOW() + INTERVAL 1 MINUTE");
      a.pod().kill();
      a.pod().start();

      a.getProduct(id).send().expect(404);
    } finally {
      database.execute("UPDATE members SET seen = LEAST(seen, NOW())");
      pods().forEach(pod -> pod.pod().thaw());
    }
    await().until(() -> a.pod().status().getJsonArray("members").size() == 2);
  }

  @Test
  void aPodThatFallsBelowTheLogsFloorTrustsNothingThatItHad() {
    String changed = ids.get(0);
    String created = newId();
    b.getProduct(created).send().expect(404);
    b.pod().freeze();
    try {
      Unchecked.sleep(Duration.ofMillis(200));
      a.setPrice(changed, 2);
      a.setPrice(created, 3);
      database.execute("UPDATE changes SET at = at - INTERVAL 1 DAY");
      await()
          .until(
              () -> {
                database.execute("CALL levee_trim_v1(1, 0)");
                return database.number(
                        "SELECT COUNT(*) FROM changes WHERE at < NOW() - INTERVAL 1 HOUR")
                    == 0;
              });
    } finally {
      b.pod().thaw();
    }
    awaitSettled();

    assertThat(b.price(changed)).isEqualTo(2);
    assertThat(b.price(created)).isEqualTo(3);
  }

  @Test
  void aTriggerOfAnEarlierVersionIsRemoved() {
    database.execute(
        "CREATE TRIGGER levee_product_updated_v0 AFTER UPDATE ON products FOR EACH ROW SET @retired = 1");

    await()
        .until(
            () ->
                database
                    .rows("SHOW TRIGGERS WHERE `Trigger` = 'levee_product_updated_v0'")
                    .isEmpty());
    Unchecked.sleep(Duration.ofSeconds(1));
    a.setPrice(ids.get(0), 2);
    assertThat(b.price(ids.get(0))).isEqualTo(2);
  }

  private void awaitAllInMemory() {
    pods().forEach(pod -> ids.forEach(id -> awaitInMemory(() -> pod.getProduct(id))));
  }
}
