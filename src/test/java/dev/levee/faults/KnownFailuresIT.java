package dev.levee.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Database;
import dev.levee.stack.Http;
import dev.levee.stack.Load;
import dev.levee.stack.Pod;
import dev.levee.stack.Proxy;
import dev.levee.stack.QueryLog;
import dev.levee.stack.Reply;
import dev.levee.stack.Tokens;
import dev.levee.stack.Unchecked;
import dev.levee.timing.Deadline;
import dev.levee.timing.Timing;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

/** Failures that other caches and shops have had, each staged step by step. */
class KnownFailuresIT {
  private static final int A = 0;
  private static final int B = 1;
  private static final String LOADS = "levee:loads";

  /** Longer than the TTL with its jitter. */
  private static final Duration EXPIRY = Rig.SHORT_TTL.multipliedBy(3).dividedBy(2);

  private final Rig rig = Rig.shared();

  @Test
  @Timing
  void aRedisRestartDoesNotEndTheSubscription() {
    String product = rig.newProduct("resubscribed");
    rig.get(B, product).send().expect(200);

    rig.redis().kill();
    rig.redis().start();

    Optional<String> lack = rig.awaitFullSpeed(Rig.RECOVERY);
    rig.put(A, product, 2).send().expect(200);
    assertThat(price(rig.get(B, product).send())).isEqualTo(2);
    Deadline.expect(() -> assertThat(lack).isEmpty());
  }

  @Test
  @Timing
  void clientsThatHangUpCostNoConnectionAndTakeStockOnce() {
    int orders = 500;
    String product = rig.newProduct("abandoned");
    rig.stock(product, 2 * orders);
    List<String> cold = rig.newProducts("cold", orders);
    IntFunction<Http.Call> order = i -> rig.reserve(A, product + "." + i, product, 1);

    rig.toMySql(A).delay(Duration.ofMillis(150));
    for (int from = 0; from < orders; from += 100) {
      int first = from;
      List<CompletableFuture<Reply>> inFlight =
          start(
              200,
              i -> i % 2 == 0 ? order.apply(first + i / 2) : rig.get(A, cold.get(first + i / 2)));
      Unchecked.sleep(Duration.ofMillis(140));
      inFlight.forEach(request -> request.cancel(true));
    }
    rig.start();

    Load.run(orders, 32, order, (reply, i) -> reply.expect(201));
    Load.run(orders, 32, i -> rig.get(A, cold.get(i)), (reply, i) -> reply.expect(200));
    assertThat(
            rig.database().number("SELECT units FROM reserved_units WHERE product_id = ?", product))
        .isEqualTo(orders);
    // MySQL refreshes this table only when nobody has read it for 100 ms.
    await()
        .pollInterval(Duration.ofMillis(200))
        .until(
            () -> rig.database().number("SELECT COUNT(*) FROM information_schema.innodb_trx") == 0);
  }

  @Test
  @Timing
  void aFailedLoadIsNotRemembered() {
    String product = rig.newProduct("failed");
    rig.toMySql(A).refuse();
    Reply refused = rig.get(A, product).send().expect(503);

    rig.toMySql(A).mend();
    Unchecked.sleep(Duration.ofSeconds(Long.parseLong(refused.header("Retry-After"))));

    rig.get(A, product).send().expect(200);
  }

  @Test
  void aSlowLoadDoesNotBringAnOldValueBack() {
    String product = rig.newProduct("overtaken");
    Proxy.Gate gate = rig.toMySql(B).hold(LOADS, product);
    CompletableFuture<Reply> slow = rig.get(B, product).start();
    gate.awaitAnswer();

    rig.put(A, product, 2).send().expect(200);
    CompletableFuture<Reply> whileLoading = rig.get(B, product).start();
    Unchecked.sleep(Duration.ofMillis(50));
    gate.release();

    assertThat(price(slow.join())).isEqualTo(1);
    assertThat(price(whileLoading.join())).isEqualTo(2);
    assertThat(Load.replies(10, 1, pod -> rig.get(pod, product)))
        .map(KnownFailuresIT::price)
        .containsOnly(2L);
  }

  @Test
  void aFlushDropsTheFallbackCopiesToo() {
    String product = rig.newProduct("flushed");
    rig.get(A, product).send().expect(200);
    Unchecked.sleep(EXPIRY);
    rig.toMySql(A).refuse();
    assertThat(rig.get(A, product).send().expect(200).cacheStatus()).contains("detail=stale");
    rig.start();

    Rig.persist(rig.http(B).post("/v1/admin/flush").as(Tokens.ADMIN));
    rig.toMySql().forEach(Proxy::refuse);

    rig.get(A, product).send().expect(503);
    rig.get(B, product).send().expect(503);
  }

  @Test
  @Timing
  void aDeadPodsLockDoesNotBlockReaders() {
    String product = rig.newProduct("locked");
    Proxy.Gate gate = rig.toMySql(A).hold(LOADS, product);
    rig.get(A, product).start();
    gate.awaitAnswer();

    rig.pod(A).kill();
    String lock = rig.redis().keys("*" + product + "}:lock").get(0);
    assertThat(Long.parseLong(rig.redis().call("PTTL", lock))).isPositive();

    Reply reply = rig.get(B, product).send().expect(200);
    Deadline.expect(() -> assertThat(reply.took()).isLessThan(Service.DEADLINE));
  }

  @Test
  @Timing
  void aSharedLoadOutlivesItsFirstCaller() {
    String product = rig.newProduct("shared");
    Load.replies(101, 101, i -> rig.get(A, "unknown"));
    try (QueryLog log = rig.database().queryLog()) {
      Proxy.Gate gate = rig.toMySql(A).hold(LOADS, product);
      CompletableFuture<Reply> first = rig.get(A, product).start();
      gate.awaitAnswer();
      List<CompletableFuture<Reply>> others = start(100, i -> rig.get(A, product));
      Unchecked.sleep(Duration.ofMillis(100));
      first.cancel(true);
      Unchecked.sleep(Duration.ofMillis(50));
      gate.release();

      others.forEach(reply -> reply.join().expect(200));
      Deadline.expect(() -> assertThat(log.count("loads", product)).isOne());
    }
  }

  @Test
  @Timing
  void aFrozenRedisHoldsNoRequest() {
    String expired = rig.newProduct("expired");
    String cold = rig.newProduct("cold");
    rig.get(A, expired).send().expect(200);
    Unchecked.sleep(EXPIRY);

    rig.redis().freeze();
    List<Http.Call> calls =
        List.of(
            rig.get(A, cold),
            rig.get(A, expired),
            rig.http(B).get("/v1/deals?size=7"),
            rig.put(B, cold, 2));

    List<Reply> replies = Load.replies(calls.size(), calls.size(), calls::get);
    replies.forEach(reply -> reply.expect(200));
    Deadline.expect(
        () ->
            assertThat(replies)
                .allSatisfy(reply -> assertThat(reply.took()).isLessThan(Service.DEADLINE))
                .noneMatch(Service::isStale));
  }

  @RepeatedTest(3)
  void aPurchaseThatNoTriggerRecordsIsStillSeenAtOnce() {
    String product = rig.newProduct("unrecorded");
    rig.stock(product, 10);
    Http.Call read = rig.http(B).get("/v1/inventory/" + product);
    read.send().expect(200);

    rig.database().execute("DROP TRIGGER levee_reserved_inserted_v1");
    rig.reserve(A, product, product, 1).send().expect(201);

    assertThat(read.send().expect(200).json().getInteger("available")).isEqualTo(9);
    assertThat(rig.awaitFullSpeed(Rig.RECOVERY)).isEmpty();
  }

  @Test
  void aReplacementThatNoTriggerRecordsIsStillSeenAtOnce() {
    String product = rig.newProduct("unrecorded");
    assertThat(rig.awaitFullSpeed(Rig.RECOVERY)).isEmpty();
    rig.get(B, product).send().expect(200);

    rig.database().execute("DROP TRIGGER levee_product_updated_v2");
    rig.put(A, product, 2).send().expect(200);

    assertThat(price(rig.get(B, product).send())).isEqualTo(2);
    assertThat(rig.awaitFullSpeed(Rig.RECOVERY)).isEmpty();
  }

  @Test
  void aSecondTriggerDoesNotHideALostOne() {
    String product = rig.newProduct("hidden");
    Database database = rig.database();
    database.execute(
        "CREATE TRIGGER another AFTER UPDATE ON products FOR EACH ROW CALL levee_capture_v2('user', NEW.id, TRUE)");
    try {
      assertThat(rig.awaitFullSpeed(Rig.RECOVERY)).isEmpty();
      rig.get(B, product).send().expect(200);
      MySqlFaults.triggers(database).stream()
          .filter(name -> name.startsWith("levee_product_updated"))
          .forEach(name -> database.execute("DROP TRIGGER " + name));

      Rig.persist(rig.put(A, product, 2));

      assertThat(price(Rig.persist(rig.get(B, product)))).isEqualTo(2);
    } finally {
      database.execute("DROP TRIGGER another");
    }
  }

  @Test
  void podsPutBackTheTriggersThatARestoreLost() {
    String product = rig.newProduct("restored");
    Path dump = rig.database().dump("--skip-triggers");
    rig.put(A, product, 2).send().expect(200);
    rig.get(A, product).send().expect(200);
    rig.stack.pods().forEach(Pod::kill);
    rig.database().restore(dump);
    assertThat(MySqlFaults.triggers(rig.database())).isEmpty();

    rig.stack.pods().forEach(Pod::launch);
    rig.pod(A).awaitReady();

    assertThat(price(Rig.persist(rig.get(A, product)))).isEqualTo(1);
    Rig.persist(rig.put(A, product, 3));
    assertThat(price(Rig.persist(rig.get(A, product)))).isEqualTo(3);
    assertThat(MySqlFaults.triggers(rig.database())).isNotEmpty();
  }

  private static List<CompletableFuture<Reply>> start(int count, IntFunction<Http.Call> call) {
    return IntStream.range(0, count).mapToObj(i -> call.apply(i).start()).toList();
  }

  private static long price(Reply reply) {
    return reply.expect(200).json().getLong("price");
  }
}
