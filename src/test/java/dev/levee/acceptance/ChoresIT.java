package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.line;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.QueryLog;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the pods tidy up in the background, and the operator's flush. */
class ChoresIT extends Acceptance {
  @Test
  void theJanitorDeletesAChangedKeyFromRedis() {
    String changed = a.newProduct(1);
    String untouched = a.newProduct(1);
    List.of(changed, untouched).forEach(a::price);
    await().until(() -> isInRedis(changed) && isInRedis(untouched));

    database.execute("UPDATE products SET price = 2 WHERE id = ?", changed);

    await().until(() -> !isInRedis(changed));
    assertThat(isInRedis(untouched)).isTrue();
  }

  @Test
  void theJanitorPassesOverSalesSoThatTheLogCanBeTrimmed() {
    String id = a.newStock(10);
    awaitJanitor();

    a.hold(cart(line(id, 1)));

    awaitJanitor();
  }

  private void awaitJanitor() {
    long head = database.number("SELECT seq FROM head");
    await()
        .untilAsserted(
            () ->
                assertThat(database.number("SELECT MIN(seq) FROM janitor"))
                    .isGreaterThanOrEqualTo(head));
  }

  @Test
  void aFlushEmptiesEveryPod() {
    String id = a.newProduct(1);
    pods().forEach(pod -> awaitInMemory(() -> pod.getProduct(id)));
    changeBehindTheLog(id, 2);

    a.admin("POST", "/v1/admin/flush").send().expect(204);

    pods().forEach(pod -> assertThat(pod.price(id)).isEqualTo(2));
  }

  @Test
  void theAuditorRepairsAChangeThatBypassedTheLog() {
    // It samples, so it needs a cache that is nearly empty to get round quickly.
    a.admin("POST", "/v1/admin/flush").send().expect(204);
    awaitSettled();
    String id = a.newProduct(1);
    pods().forEach(pod -> awaitInMemory(() -> pod.getProduct(id)));
    long before = mismatches();

    changeBehindTheLog(id, 2);

    await().until(() -> a.price(id) == 2 && b.price(id) == 2);
    assertThat(mismatches()).isGreaterThan(before);
  }

  @Test
  void keysOlderThanADayArePurgedInSteps() {
    String id = a.newStock(10);
    String old = a.hold(id + "old", cart(line(id, 1)));
    String young = a.hold(id + "young", cart(line(id, 1)));
    String age = "UPDATE idempotency_keys SET created_at = created_at - ? WHERE result_id = ?";
    database.execute(age, Duration.ofHours(23).toMillis(), young);

    try (QueryLog log = database.queryLog()) {
      database.execute(age, Duration.ofHours(25).toMillis(), old);
      database.execute(
          """
          INSERT INTO idempotency_keys (key_hash, request_hash, result_id, created_at)
          WITH RECURSIVE fifty (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM fifty WHERE n < 50)
          SELECT RANDOM_BYTES(16), RANDOM_BYTES(16), ?, 1 FROM fifty, fifty AS times""",
          old);
      await()
          .until(
              () ->
                  database.number("SELECT COUNT(*) FROM idempotency_keys WHERE result_id = ?", old)
                      == 0);

      assertThat(log.count("chores", "DELETE FROM idempotency_keys")).isGreaterThanOrEqualTo(3);
    }
    assertThat(b.hold(id + "young", cart(line(id, 1)))).isEqualTo(young);
    assertThat(b.hold(id + "old", cart(line(id, 1)))).isNotEqualTo(old);
  }

  private void changeBehindTheLog(String id, int price) {
    database.execute(
        """
        START TRANSACTION;
        UPDATE products SET price = %d WHERE id = '%2$s';
        DELETE FROM pending WHERE id = '%2$s';
        COMMIT"""
            .formatted(price, id));
  }

  private boolean isInRedis(String id) {
    return !shop.redis().keys("*{product:" + id + "}").isEmpty();
  }
}
