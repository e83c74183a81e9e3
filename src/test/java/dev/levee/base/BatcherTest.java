package dev.levee.base;

import static org.assertj.core.api.Assertions.assertThat;

import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.helpers.test.UniAssertSubscriber;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BatcherTest {
  /** A batch that is held at the gate until the test answers it. */
  private record Sent(List<String> keys, Promise<List<String>> answer) {}

  private final Vertx vertx = Vertx.vertx();
  private final Loop loop = new Loop(vertx);
  private final BlockingQueue<Sent> sent = new LinkedBlockingQueue<>();
  private Batcher<String, String> batcher =
      new Batcher<>(loop, new Batcher.Limits(10, 1, 2), this::hold);

  @AfterEach
  void close() {
    vertx.close();
  }

  @Test
  void aKeyNeverJoinsABatchThatHasBeenSent() throws InterruptedException {
    var early = add("a");
    Sent first = next();
    var late = add("a");
    var twin = add("a");
    add("b");
    answer(first, "old");
    Sent second = next();
    assertThat(second.keys()).containsExactly("a", "b");
    answer(second, "new", "other");
    early.awaitItem().assertItem("old");
    late.awaitItem().assertItem("new");
    twin.awaitItem().assertItem("new");
  }

  @Test
  void oneWhoCancelsTakesNothingFromTheOthers() throws InterruptedException {
    add("gate");
    Sent first = next();
    add("a").cancel();
    var patient = add("a");
    answer(first, "");
    answer(next(), "value");
    patient.awaitItem().assertItem("value");
  }

  @Test
  void aFailureIsNotRemembered() throws InterruptedException {
    var unlucky = add("a");
    Sent first = next();
    loop.execute(() -> first.answer().fail(new Unavailable("down")));
    unlucky.awaitFailure().assertFailedWith(Unavailable.class);
    var retry = add("a");
    answer(next(), "value");
    retry.awaitItem().assertItem("value");
  }

  @Test
  void aFullQueueRefusesAtOnce() throws InterruptedException {
    add("gate");
    next();
    add("a");
    add("b");
    add("c").awaitFailure().assertFailedWith(Unavailable.class);
  }

  @Test
  void batchesAndTheQueueAreBoundedInBytes() throws InterruptedException {
    batcher =
        new Batcher<>(
            loop,
            new Batcher.Limits(10, 1, 10),
            new Batcher.Weights<>(String::length, 5, 9),
            this::hold);
    add("gate");
    Sent first = next();
    List.of("aaa", "bbb", "ccc", "ccc").forEach(this::add);
    add("d").awaitFailure().assertFailedWith(Unavailable.class);
    answer(first, "");
    Sent second = next();
    assertThat(second.keys()).containsExactly("aaa", "bbb");
    add("eeeeee");
    answer(second, "", "");
    assertThat(next().keys()).containsExactly("ccc", "eeeeee");
  }

  @Test
  void evenFullBatchesKeepTheirGap() throws InterruptedException {
    Duration gap = Duration.ofMillis(50);
    batcher = new Batcher<>(loop, new Batcher.Limits(1, 3, 10).withGap(gap), this::hold);
    long began = System.nanoTime();
    List.of("a", "b", "c").forEach(this::add);
    assertThat(List.of(next(), next(), next())).flatMap(Sent::keys).containsExactly("a", "b", "c");
    assertThat(Duration.ofNanos(System.nanoTime() - began))
        .isGreaterThanOrEqualTo(gap.multipliedBy(2));
  }

  @Test
  void aRepeatOfAnyLengthNeedsNoStack() {
    int[] steps = {0};
    Loop.repeat(() -> Uni.createFrom().item(++steps[0] < 200_000)).await().indefinitely();
    assertThat(steps[0]).isEqualTo(200_000);
  }

  private Uni<List<String>> hold(List<String> keys) {
    Sent batch = new Sent(keys, Promise.promise());
    sent.add(batch);
    return UniHelper.toUni(batch.answer().future());
  }

  private UniAssertSubscriber<String> add(String key) {
    return loop.call(() -> batcher.add(key))
        .subscribe()
        .withSubscriber(UniAssertSubscriber.create());
  }

  private Sent next() throws InterruptedException {
    return sent.poll(10, TimeUnit.SECONDS);
  }

  private void answer(Sent batch, String... values) {
    loop.execute(() -> batch.answer().complete(List.of(values)));
  }
}
