package dev.levee.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.levee.stack.Http;
import dev.levee.stack.Load;
import dev.levee.stack.MySqlServer;
import dev.levee.stack.Proxy;
import dev.levee.stack.QueryLog;
import dev.levee.stack.Reply;
import dev.levee.stack.Unchecked;
import dev.levee.timing.Deadline;
import dev.levee.timing.Timing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** More work than MySQL can do. A proxy makes it slow, so that the load itself can stay small. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OverloadIT {
  /** A pod loads two batches of 256 products at a time, so it gets about 700 a second. */
  private static final Duration LOAD_TIME = Duration.ofMillis(700);

  private static final int CAPACITY_PER_SECOND = 730;
  private static final int SECONDS = Integer.getInteger("levee.flood", 4);
  private static final int TICKS_PER_SECOND = 50;
  private static final int IDS_PER_TICK = 5 * CAPACITY_PER_SECOND / TICKS_PER_SECOND;

  private final Rig rig = new Rig(MySqlServer.shared(), Duration.ofHours(1), Map.of());
  private final Proxy mysql = rig.toMySql(0);

  @BeforeEach
  void start() {
    rig.start();
  }

  @AfterAll
  void stop() {
    rig.close();
  }

  @Test
  @Timing
  void atFiveTimesTheCapacityHitsGoOnAndOnlyTheExcessIsRefused() {
    int ticks = SECONDS * TICKS_PER_SECOND;
    List<String> cold = rig.newProducts("c", ticks * IDS_PER_TICK);
    String hot = rig.newProduct("hot");
    String afterwards = rig.newProduct("afterwards");
    rig.get(0, hot).send().expect(200);
    IntFunction<Http.Call> miss =
        tick ->
            rig.http(0)
                .get(
                    "/v1/products?id="
                        + String.join(
                            "&id=", cold.subList(tick * IDS_PER_TICK, (tick + 1) * IDS_PER_TICK)));

    List<Reply> calm = steadily(TICKS_PER_SECOND, List.of(tick -> rig.get(0, hot))).get(0);
    mysql.delay("levee:loads", LOAD_TIME);
    List<List<Reply>> replies = steadily(ticks, List.of(miss, tick -> rig.get(0, hot)));
    mysql.mend();

    List<Reply> misses = replies.get(0);
    assertWellFormed(replies);
    assertInTime(misses);
    List<Reply> secondHalf = misses.subList(ticks / 2, ticks);
    long served = secondHalf.stream().filter(Reply::succeeded).count();
    Deadline.expect(
        () ->
            assertThat(served)
                .as("a fifth can be served")
                .isBetween(secondHalf.size() / 20L, secondHalf.size() / 2L));
    areHits(replies.get(1));
    System.out.printf(
        "A hit's median: %s when calm, %s in the flood. %d of its last %d misses were served%n",
        median(calm), median(replies.get(1)), served, secondHalf.size());
    rig.get(0, afterwards).send().expect(200);
  }

  @Test
  @Timing
  void aFloodOfListCursorsDoesNotStarveProductReads() {
    int ticks = 2 * TICKS_PER_SECOND;
    List<String> cold = rig.newProducts("beside-lists", ticks);
    List<IntFunction<Http.Call>> streams =
        new ArrayList<>(List.of(tick -> rig.get(0, cold.get(tick))));
    for (int i = 0; i < 5; i++) {
      streams.add(tick -> rig.http(0).get("/v1/products?after=" + cursor(Rig.newId("cursor"))));
    }

    mysql.delay("levee:lists", Duration.ofMillis(200));
    List<List<Reply>> replies = steadily(ticks, streams);

    assertWellFormed(replies);
    replies.get(0).forEach(reply -> reply.expect(200));
    assertInTime(replies.get(1));
    Deadline.expect(() -> assertThat(replies.get(1)).anyMatch(reply -> reply.status() == 503));
  }

  @Test
  @Timing
  void recoveryCausesNoStampede() {
    List<String> cold = rig.newProducts("awaited", 50);
    AtomicInteger refused = new AtomicInteger();
    rig.toMySql().forEach(Proxy::refuse);

    try (QueryLog log = rig.database().queryLog()) {
      Load.run(2000, 200, i -> rig.get(i / 50, cold.get(i % 50)), (reply, i) -> reply.expect(503));
      rig.toMySql().forEach(Proxy::mend);
      for (int wave = 0; wave == 0 || refused.getAndSet(0) > 0; wave++) {
        assertThat(wave).isLessThan(1000);
        Load.run(
            1000,
            200,
            i -> rig.get(i / 50, cold.get(i % 50)),
            (reply, i) -> refused.addAndGet(reply.succeeded() ? 0 : 1));
      }

      Deadline.expect(
          () ->
              assertThat(log.count("loads", "awaited"))
                  .isBetween(1L, (long) Rig.PODS * cold.size()));
    }
  }

  private static Duration median(List<Reply> replies) {
    return replies.stream().map(Reply::took).sorted().toList().get(replies.size() / 2);
  }

  private static String cursor(String id) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(id.getBytes(UTF_8));
  }

  /** Memory answers only under the lease. One lapse is allowed for, since a machine may stall. */
  private static void areHits(List<Reply> replies) {
    replies.forEach(reply -> reply.expect(200));
    Deadline.expect(
        () ->
            assertThat(replies)
                .filteredOn(reply -> !reply.cacheStatus().contains("detail=local"))
                .hasSizeLessThan(replies.size() / 10));
  }

  private static void assertWellFormed(List<List<Reply>> streams) {
    streams.forEach(replies -> replies.forEach(reply -> reply.expect(200, 503)));
  }

  private static void assertInTime(List<Reply> replies) {
    Deadline.expect(
        () ->
            assertThat(replies)
                .allSatisfy(reply -> assertThat(reply.took()).isLessThan(Service.DEADLINE)));
  }

  /** Sends one request of each stream at every tick, and gives each stream's replies. */
  private static List<List<Reply>> steadily(int ticks, List<IntFunction<Http.Call>> streams) {
    List<List<CompletableFuture<Reply>>> sent = new ArrayList<>();
    streams.forEach(stream -> sent.add(new ArrayList<>()));
    for (int tick = 0; tick < ticks; tick++) {
      for (int stream = 0; stream < streams.size(); stream++) {
        sent.get(stream).add(streams.get(stream).apply(tick).start());
      }
      Unchecked.sleep(Duration.ofSeconds(1).dividedBy(TICKS_PER_SECOND));
    }
    return sent.stream()
        .map(stream -> stream.stream().map(CompletableFuture::join).toList())
        .toList();
  }
}
