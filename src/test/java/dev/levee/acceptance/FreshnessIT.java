package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.newId;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Load;
import dev.levee.stack.Reply;
import dev.levee.stack.Unchecked;
import dev.levee.timing.Deadline;
import dev.levee.timing.Timing;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.junit.jupiter.api.Test;

/** No read is older than a write that was acknowledged, or committed a second, before it. */
class FreshnessIT extends Acceptance {
  private static final String INSERT =
      "INSERT INTO products (id, name, price, currency) VALUES (?, 'Lantern', 1, 'GBP')";

  @Test
  @Timing
  void noReadIsOlderThanAnAcknowledgedPrice() {
    int reads = Trial.size(20_000, 1_000_000);
    String rewritten = a.newProduct(0);
    String untouched = a.newProduct(0);
    pods().forEach(pod -> awaitInMemory(() -> pod.getProduct(untouched)));
    int total = reads + reads / 4;
    AtomicIntegerArray acknowledged = new AtomicIntegerArray(total);
    AtomicInteger stale = new AtomicInteger();
    AtomicInteger fromMemory = new AtomicInteger();
    int rewrites;

    try (Writer writer = new Writer(price -> a.setPrice(rewritten, price))) {
      Load.run(
          total,
          16,
          i -> {
            acknowledged.set(i, writer.done());
            return pod(i).getProduct(i % 5 == 0 ? untouched : rewritten);
          },
          (reply, i) -> {
            int price = reply.expect(200).json().getInteger("price");
            if (i % 5 == 0) {
              fromMemory.addAndGet(reply.cacheStatus().equals(LOCAL) ? 1 : 0);
            } else if (price < acknowledged.get(i)) {
              stale.incrementAndGet();
            }
          });
      Trial.report(
          "%d reads under %d rewrites, %s stale; %s of %d untouched reads from memory",
          reads, writer.done(), stale, fromMemory, reads / 4);
      rewrites = writer.done();
    } finally {
      // Also when a 503 has ended the load.
      assertThat(stale).hasValue(0);
    }

    Deadline.expect(() -> assertThat(rewrites).isGreaterThan(10));
    // A pod that is starved of CPU for half a second loses its lease, and rightly asks MySQL.
    Deadline.expect(() -> assertThat(fromMemory).hasValueGreaterThan(reads / 4 * 95 / 100));
  }

  /** Step n creates product n and deletes product n - 3. Readers also look one step ahead. */
  @Test
  void noReadMissesAnAcknowledgedCreateOrDelete() {
    int reads = Trial.size(10_000, 1_000_000);
    int[] offsets = {0, 1, -3, -2};
    String stem = newId();
    AtomicIntegerArray acknowledged = new AtomicIntegerArray(reads);
    AtomicInteger stale = new AtomicInteger();

    try (Writer writer =
        new Writer(
            n -> {
              a.setPrice(stem + n, n);
              a.deleteProduct(stem + (n - 3)).send().expect(n > 3 ? 204 : 404);
            })) {
      await().until(() -> writer.done() > 3);
      Load.run(
          reads,
          16,
          i -> {
            acknowledged.set(i, writer.done());
            return pod(i / 4).getProduct(stem + (acknowledged.get(i) + offsets[i % 4]));
          },
          (reply, i) -> {
            boolean found = reply.expect(200, 404).succeeded();
            boolean deleteMayHaveBegun = writer.done() >= acknowledged.get(i) + 2;
            int offset = offsets[i % 4];
            if ((offset == 0 && !found && !deleteMayHaveBegun) || (offset == -3 && found)) {
              stale.incrementAndGet();
            }
          });
      Trial.report("%d reads under %d creates and deletes, %s stale", reads, writer.done(), stale);
    }

    assertThat(stale).hasValue(0);
  }

  @Test
  void aCreateEndsARememberedAbsence() {
    String id = newId();
    assertStatusOnBoth(id, 404);
    a.setPrice(id, 1);
    assertStatusOnBoth(id, 200);

    deleteAndRememberAbsence(id);
    a.setPrice(id, 2);
    assertStatusOnBoth(id, 200);

    deleteAndRememberAbsence(id);
    commitAndWaitASecond(INSERT, id);
    assertStatusOnBoth(id, 200);
  }

  @Test
  void plainSqlShowsOnBothPodsWithinASecond() {
    String id = newId();
    List<String> paths = List.of("/v1/products/" + id, "/v1/users/" + id, "/v1/inventory/" + id);
    String list = "/v1/products?category=" + id;
    paths.forEach(path -> readOnBoth(path).forEach(reply -> reply.expect(404)));
    assertOnBoth(list, "\"items\":[]");

    commitAndWaitASecond(
        """
        INSERT INTO products (id, name, description, category, price, currency)
          VALUES ('%1$s', 'First', NULL, '%1$s', 1, 'GBP');
        INSERT INTO users (id, name, email) VALUES ('%1$s', 'First', '%1$s@example.com');
        INSERT INTO inventory (product_id, on_hand) VALUES ('%1$s', 5)
        """
            .formatted(id));
    List.of(paths.get(0), paths.get(1), list).forEach(path -> assertOnBoth(path, "First"));
    assertOnBoth(paths.get(2), "\"available\":5");

    commitAndWaitASecond(
        """
        UPDATE products SET name = 'Second', category = NULL WHERE id = '%1$s';
        UPDATE users SET name = 'Second' WHERE id = '%1$s';
        UPDATE inventory SET on_hand = 6 WHERE product_id = '%1$s'
        """
            .formatted(id));
    paths.subList(0, 2).forEach(path -> assertOnBoth(path, "Second"));
    assertOnBoth(paths.get(2), "\"available\":6");
    assertOnBoth(list, "\"items\":[]");

    commitAndWaitASecond(
        """
        DELETE FROM inventory WHERE product_id = '%1$s';
        DELETE FROM products WHERE id = '%1$s';
        DELETE FROM users WHERE id = '%1$s'
        """
            .formatted(id));
    paths.forEach(path -> readOnBoth(path).forEach(reply -> reply.expect(404)));
  }

  @Test
  void anIdThatPlainSqlChangesMovesOnBothPods() {
    String before = a.newProduct(1);
    String after = newId();
    assertStatusOnBoth(before, 200);

    commitAndWaitASecond("UPDATE products SET id = ? WHERE id = ?", after, before);

    assertStatusOnBoth(before, 404);
    assertStatusOnBoth(after, 200);
  }

  @Test
  void aChangeThatCommitsAfterLaterOnesIsNotSkipped() throws SQLException {
    String slow = a.newProduct(1);
    try (Connection transaction = database.connect()) {
      transaction.setAutoCommit(false);
      transaction
          .createStatement()
          .execute("UPDATE products SET price = 2 WHERE id='" + slow + "'");
      assertThat(b.price(a.newProduct(7))).isEqualTo(7);
      pods().forEach(pod -> awaitInMemory(() -> pod.getProduct(slow)));
      assertOnBoth("/v1/products/" + slow, "\"price\":1");
      transaction.commit();
    }

    Unchecked.sleep(Duration.ofSeconds(1));

    assertOnBoth("/v1/products/" + slow, "\"price\":2");
  }

  private void deleteAndRememberAbsence(String id) {
    a.deleteProduct(id).send().expect(204);
    pods().forEach(pod -> awaitInMemory(() -> pod.getProduct(id)).expect(404));
  }

  private void assertStatusOnBoth(String id, int status) {
    readOnBoth("/v1/products/" + id).forEach(reply -> reply.expect(status));
  }

  private void assertOnBoth(String path, String text) {
    readOnBoth(path).forEach(reply -> assertThat(reply.expect(200).text()).contains(text));
  }

  private List<Reply> readOnBoth(String path) {
    return onBoth(pod -> pod.admin("GET", path));
  }
}
