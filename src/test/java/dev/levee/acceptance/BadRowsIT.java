package dev.levee.acceptance;

import static dev.levee.acceptance.Acceptance.refused;
import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.json;
import static dev.levee.acceptance.Bodies.line;
import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.objects;
import static dev.levee.acceptance.Bodies.onHand;
import static dev.levee.acceptance.Bodies.product;
import static dev.levee.acceptance.Bodies.user;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Http.Call;
import dev.levee.stack.Reply;
import dev.levee.stack.Stack;
import dev.levee.stack.Unchecked;
import dev.levee.timing.Deadline;
import dev.levee.timing.Timing;
import io.vertx.core.json.JsonObject;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One bad row or command fails alone, and says why. */
class BadRowsIT extends Acceptance {
  private static final String INVISIBLE = "\u00a0\u200b\u2060\ufeff\u3000\u3164\u00ad\ufe0f";

  @Override
  Optional<Stack> ownStack() {
    return Optional.of(new Stack().startPods(2));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "UPDATE products SET attributes = '' WHERE id = ?                     | attributes must",
        "UPDATE products SET attributes = '[1]' WHERE id = ?                  | attributes must",
        "UPDATE users SET attributes = '{a: 1}' WHERE id = ?                  | attributes must",
        "UPDATE products SET currency = 'gbp' WHERE id = ?                    | currency must",
        "UPDATE products SET price = 9007199254740992 WHERE id = ?            | price must",
        "UPDATE products SET id = CONCAT(id, CHAR(9)) WHERE id = ?            | id must",
        "UPDATE users SET id = CONCAT(_utf8mb4 x'c2a0', id) WHERE id = ?      | id must",
        "REPLACE INTO products (id, name, price, currency) VALUES (?, 'n', 1, 'ZZZ') | currency must",
        "REPLACE INTO users VALUES (?, 'n', 'n@example.com', 'null')          | attributes must",
        "UPDATE inventory SET on_hand = on_hand - 2 WHERE product_id = ?      | on_hand",
        "REPLACE INTO inventory (product_id, on_hand) VALUES (?, -1)          | on_hand",
        "INSERT INTO deal_candidates (product_id, price) VALUES (?, -1)       | price must"
      })
  void mySqlRefusesWhatTheApiWould(String sql, String complaint) {
    String id = a.newStock(1);
    a.admin("PUT", "/v1/users/" + id, user()).send().expect(201);

    assertThatThrownBy(() -> database.execute(sql, id)).hasMessageContaining(complaint);
  }

  @Test
  void attributesOnSeveralLinesExportOnOne() {
    String id = a.newProduct(1);

    database.execute(
        "UPDATE products SET attributes = ? WHERE id = ?", "{\r\n  \"size\": 1.50\n}\n", id);

    assertThat(b.export("products"))
        .contains(product(1).put("id", id).put("attributes", json("{'size':1.5}")));
  }

  @Test
  void aNewIdWithAnInvisibleEndIsRefused() {
    for (String unseen : INVISIBLE.split("")) {
      for (String id : List.of("MUG" + unseen, unseen + "MUG")) {
        assertThat(refused(a.putProduct(id, product(1)), 422, "invalid").getString("field"))
            .isEqualTo("id");
        refused(a.admin("PUT", "/v1/users/" + Client.escape(id), user()), 422, "invalid");
      }
    }
    String lines =
        Stream.of("MUG", "MUG\u00a0", "MUG\u00a0XL")
            .map(id -> product(1).put("id", id) + "\n")
            .collect(joining());

    JsonObject report = b.importText("products", lines).send().expect(200).json();

    assertThat(report.getInteger("imported")).isEqualTo(2);
    assertThat(objects(report, "errors"))
        .extracting(error -> error.getInteger("line"))
        .containsExactly(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "ALTER TABLE products ADD CONSTRAINT rule CHECK (price <> 13) | ALTER TABLE products DROP CHECK rule",
        "CREATE TRIGGER rule BEFORE INSERT ON products FOR EACH ROW IF NEW.price = 13 THEN SIGNAL SQLSTATE 'HY000'; END IF | DROP TRIGGER rule"
      })
  void aCommandThatBreaksADbasRuleFailsAlone(String rule, String undo) {
    String stem = newId();
    IntFunction<JsonObject> product = i -> product(i % 10 == 0 ? 13 : 1).put("id", stem + i);
    database.execute(rule);
    try {
      List<Reply> replies = race(100, 50, i -> pod(i).putProduct(stem + i, product.apply(i)));
      String lines =
          IntStream.range(100, 200).mapToObj(i -> product.apply(i) + "\n").collect(joining());
      JsonObject report = a.importText("products", lines).send().expect(200).json();

      assertThat(outcomes(replies)).isEqualTo(Map.of("201", 90L, "422 invalid", 10L));
      assertThat(report.getMap()).containsEntry("imported", 90).containsEntry("rejected", 10);
    } finally {
      database.execute(undo);
    }
  }

  @Test
  void aStatementThatDoesNotFitTheSchemaIsAFaultAndNoOutage() {
    String id = a.newStock(1);
    database.execute("ALTER TABLE adjustments RENAME COLUMN reason TO cause");
    try {
      refused(a.adjust(id, newId(), 1), 500, "internal");
    } finally {
      database.execute("ALTER TABLE adjustments RENAME COLUMN cause TO reason");
    }
  }

  @Test
  @Timing
  void aTakenAddressIsRefusedThoughAFreeOneFollowsInItsBatch() throws SQLException {
    JsonObject stranger = user();
    String id = newId();
    String path = "/v1/users/" + id;
    a.admin("PUT", "/v1/users/" + newId(), stranger).send().expect(201);
    a.admin("PUT", path, user()).send().expect(201);

    List<Reply> replies =
        inOneBatch(
            "users WHERE id = '" + id + "'",
            Stream.of(user(), stranger, user()).map(user -> a.admin("PUT", path, user)).toList());

    replies.get(0).expect(200);
    problem(replies.get(1), 409, "email-taken");
    replies.get(2).expect(200);
  }

  @Test
  @Timing
  void aCountThatBreaksARuleIsRefusedThoughAGoodOneFollowsInItsBatch() throws SQLException {
    String id = a.newStock(1);
    database.execute("ALTER TABLE inventory ADD CONSTRAINT rule CHECK (on_hand <> 13)");
    try {
      List<Reply> replies =
          inOneBatch(
              "inventory WHERE product_id = '" + id + "'",
              Stream.of(2, 13, 3).map(units -> a.putCounts(id, onHand(id, units))).toList());

      problem(replies.get(1), 422, "invalid");
      replies.get(2).expect(200);
    } finally {
      database.execute("ALTER TABLE inventory DROP CHECK rule");
    }
  }

  @Test
  @Timing
  void workThatHasCommittedIsNotRunAgain() {
    String identify = database.rows("SHOW CREATE PROCEDURE levee_identify_v1").get(0).get(2);
    // The commit looks the triggers up just after its COMMIT. That loses one deadlock.
    database.execute(
        "DROP PROCEDURE levee_identify_v1; "
            + identify.replaceFirst(
                "SELECT CONCAT_WS",
                """
            BEGIN
            IF @levee_own = '' AND @failed IS NULL THEN
              SET @failed = TRUE;
              SIGNAL SQLSTATE '40001' SET MYSQL_ERRNO = 1213;
            END IF;
            $0""")
            + "; END");
    try {
      awaitSettled();
      String id = newId();

      a.putProduct(id, product(1)).header("If-None-Match", "*").send().expect(201);

      assertThat(b.price(id)).isOne();
    } finally {
      database.execute("DROP PROCEDURE levee_identify_v1; " + identify);
    }
  }

  @Test
  void holdsThatCannotBeReadKeepNoOtherFromExpiring() {
    String id = a.newStock(1);
    database.execute(
        """
        INSERT INTO reservations (id, status, expires_at, cart)
        WITH RECURSIVE forty (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM forty WHERE n < 40)
        SELECT UUID(), 'held', 1, '[["cut' FROM forty, forty AS times UNION ALL SELECT 'no id', 'held', 1, '{}'""");
    try {
      a.awaitExpiry(a.hold(cart(line(id, 1)).put("holdSeconds", 1)));

      assertThat(b.available(id)).isOne();
    } finally {
      database.execute("DELETE FROM reservations WHERE expires_at = 1");
    }
  }

  @ParameterizedTest
  @CsvSource({"inventory, UPDATE", "reserved_units, SHARE"})
  @Timing
  void aLockedRowWithManyDueHoldsKeepsNoOtherFromExpiring(String table, String mode)
      throws SQLException {
    String locked = a.newStock(1200);
    String free = a.newStock(1);
    race(1200, 128, i -> pod(i).reserve(cart(line(locked, 1)).put("userId", locked)))
        .forEach(reply -> reply.expect(201));
    Duration late;
    try (Connection transaction =
        lock(table + " WHERE product_id = '" + locked + "' FOR " + mode)) {
      database.execute("UPDATE reservations SET expires_at = 2 WHERE user_id = ?", locked);
      JsonObject hold =
          a.reserve(cart(line(free, 1)).put("holdSeconds", 1)).send().expect(201).json();

      a.awaitExpiry(hold.getString("id"));
      late = Duration.between(hold.getInstant("expiresAt"), Instant.now());
      transaction.rollback();
    }

    await().until(() -> b.available(locked) == 1200);
    Deadline.expect(() -> assertThat(late).isLessThan(Duration.ofSeconds(2)));
  }

  /** The first call waits for the row, so the others gather behind it. */
  private List<Reply> inOneBatch(String row, List<Call> calls) throws SQLException {
    List<CompletableFuture<Reply>> replies = new ArrayList<>();
    try (Connection transaction = lock(row + " FOR UPDATE")) {
      for (Call call : calls) {
        replies.add(call.start());
        Unchecked.sleep(Duration.ofMillis(100));
      }
      transaction.rollback();
    }
    return replies.stream().map(CompletableFuture::join).toList();
  }

  private Connection lock(String rows) throws SQLException {
    Connection transaction = database.connect();
    transaction.setAutoCommit(false);
    transaction.createStatement().execute("SELECT 1 FROM " + rows);
    return transaction;
  }
}
