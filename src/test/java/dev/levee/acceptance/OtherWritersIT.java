package dev.levee.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Load;
import dev.levee.stack.QueryLog;
import dev.levee.stack.Reply;
import dev.levee.stack.Stack;
import dev.levee.stack.Unchecked;
import dev.levee.timing.Deadline;
import dev.levee.timing.Timing;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Other writers' ordinary jobs leave the cache warm. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class OtherWritersIT extends Acceptance {
  private static final int PRODUCTS = Trial.size(30_000, 100_000);
  private static final int REPRICED = 20_000;

  private final List<String> watched =
      IntStream.range(REPRICED, REPRICED + 2000).mapToObj(i -> "p" + i).toList();

  @Override
  Optional<Stack> ownStack() {
    return Optional.of(new Stack().startPods(2));
  }

  @BeforeAll
  void fillTheCatalog() {
    commitAndWaitASecond(
        """
        SET cte_max_recursion_depth = %1$d;
        INSERT INTO products (id, name, price, currency)
        WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < %1$d)
        SELECT CONCAT('p', n), 'Lantern', n, 'GBP' FROM numbers"""
            .formatted(PRODUCTS));
  }

  @BeforeEach
  void warmUp() {
    awaitDrained();
    readWatched();
  }

  @Test
  @Order(1)
  void rowsThatStayAsTheyWereLogNothing() {
    long head = database.number("SELECT seq FROM head");

    commitAndWaitASecond("UPDATE products SET price = price");

    assertThat(database.number("SELECT seq + (SELECT COUNT(*) FROM pending) FROM head"))
        .isEqualTo(head);
  }

  @Test
  @Order(2)
  @Timing
  void repricingTwentyThousandLeavesNineTenthsOfTheRestWarm() {
    assertThat(database.execute("UPDATE products SET price = price + 5 WHERE price < ?", REPRICED))
        .isEqualTo(REPRICED);
    awaitDrained();

    assertThat(b.price("p19999")).isEqualTo(20_004);
    List<String> tiers = readWatched().stream().map(Reply::cacheStatus).toList();
    Deadline.expect(
        () ->
            assertThat(Collections.frequency(tiers, LOCAL)).isGreaterThan(watched.size() * 9 / 10));
  }

  @Test
  @Order(3)
  void repricingEverythingKeepsTheIdFilterAndRenamingRebuildsIt() {
    try (QueryLog log = database.queryLog()) {
      database.execute("UPDATE products SET price = 7");
      awaitDrained();

      assertThat(readWatched()).extracting(reply -> reply.json().getLong("price")).containsOnly(7L);
      assertThat(log.count("chores", "SELECT id FROM products WHERE id >")).isZero();
    }

    database.execute(
        "UPDATE products SET id = IF(id = 'p9999', 'renamed', id), price = 8 ORDER BY id");
    awaitDrained();
    assertThat(b.price("renamed")).isEqualTo(8);
  }

  private List<Reply> readWatched() {
    return Load.replies(watched.size(), 32, i -> b.getProduct(watched.get(i))).stream()
        .map(reply -> reply.expect(200))
        .toList();
  }

  private void awaitDrained() {
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> database.number("SELECT COUNT(*) FROM pending") == 0);
    Unchecked.sleep(Duration.ofMillis(500));
    awaitSettled();
  }
}
