package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.line;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Pod;
import dev.levee.stack.Reply;
import dev.levee.stack.Stack;
import dev.levee.stack.Unchecked;
import dev.levee.timing.Deadline;
import dev.levee.timing.Timing;
import io.vertx.core.json.JsonObject;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Pod A fails in the middle of a sale, and its buyers retry on B with their keys. */
class InterruptedSaleIT extends Acceptance {
  private static final int UNITS = 1_000_000;
  private static final int BUYERS = 16;

  @Override
  Optional<Stack> ownStack() {
    return Optional.of(new Stack().startPods(2));
  }

  @Test
  @Timing
  void everyAcknowledgedReservationExistsOnceAndTheSaleGoesOn() throws SQLException {
    List<Duration> pauses =
        List.of(sellThrough("frozen", Pod::freeze), sellThrough("killed", Pod::kill));

    Deadline.expect(
        () -> assertThat(pauses).allMatch(pause -> pause.compareTo(Duration.ofSeconds(3)) < 0));
  }

  /** Gives the longest pause in the sales. */
  private Duration sellThrough(String fault, Consumer<Pod> strike) throws SQLException {
    awaitSettled();
    String id = b.newStock(UNITS);
    Queue<Reply> sales = new ConcurrentLinkedQueue<>();
    List<Writer> buyers =
        IntStream.range(0, BUYERS)
            .mapToObj(buyer -> new Writer(n -> sales.add(buy(pod(buyer), id, buyer + "-" + n))))
            .toList();
    long struck;
    try {
      await().until(() -> sales.size() > 200);
      struck = strikeInsideATransaction(id, strike);
      Unchecked.sleep(Duration.ofMillis(3500));
    } finally {
      buyers.forEach(Writer::close);
    }
    // A thawed pod goes on with the requests that its buyers have since retried.
    a.pod().thaw();
    if (a.pod().isAlive()) {
      sales.add(buy(a, id, "after the thaw"));
    }

    Duration pause = longestPause(sales, struck);
    Trial.report("pod %s: %d sales, longest pause %d ms", fault, sales.size(), pause.toMillis());
    assertThat(database.column("SELECT id FROM reservations WHERE user_id = ? ORDER BY id", id))
        .isEqualTo(sales.stream().map(sale -> sale.json().getString("id")).sorted().toList());
    b.assertCounts(id, UNITS, sales.size());
    return pause;
  }

  /** Both pods are made to queue for the row, so that A is granted its lock after the blow. */
  private long strikeInsideATransaction(String id, Consumer<Pod> strike) throws SQLException {
    String waiting =
        "SELECT COUNT(*) FROM information_schema.processlist WHERE db = ? AND user = db"
            + " AND info LIKE '%FOR UPDATE%' AND info LIKE ?";
    try (Connection rival = database.connect()) {
      rival.setAutoCommit(false);
      rival
          .createStatement()
          .execute("SELECT 1 FROM inventory WHERE product_id = '" + id + "' FOR UPDATE");
      await().until(() -> database.number(waiting, database.name(), "%" + id + "%") >= 2);
      strike.accept(a.pod());
      rival.rollback();
      return System.nanoTime();
    }
  }

  private Reply buy(Client first, String id, String order) {
    JsonObject cart = cart(line(id, 1)).put("userId", id);
    Reply reply =
        first.reserve(id + order, cart).start().completeOnTimeout(null, 1, SECONDS).join();
    for (int retry = 0; retry < 100 && (reply == null || !reply.succeeded()); retry++) {
      reply = b.reserve(id + order, cart).send().expect(201, 503);
    }
    return reply.expect(201);
  }

  private static Duration longestPause(Queue<Reply> sales, long since) {
    long last = since;
    long longest = 0;
    for (long ended : sales.stream().mapToLong(Reply::ended).sorted().toArray()) {
      longest = Math.max(longest, ended - last);
      last = Math.max(last, ended);
    }
    return Duration.ofNanos(longest);
  }
}
