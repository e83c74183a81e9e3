package dev.levee.base;

import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/**
 * Gathers keys into batches. A key only ever joins a batch that has not been sent, so its answer is
 * never older than the moment it was added. Confined to the {@link Loop}.
 */
public final class Batcher<K, V> {
  /**
   * How a queue is served.
   *
   * @param size the most keys in a batch
   * @param running the most batches under way
   * @param waiting the most keys in the queue
   * @param pacePerKey a batch holds the next one back by this for each key after its first, up to
   *     {@code longestPace}, so that a flood forms large batches while a lone key never waits
   * @param gap the least time between the starts of two batches, which bounds their rate
   */
  public record Limits(
      int size, int running, int waiting, Duration pacePerKey, Duration longestPace, Duration gap) {
    public Limits(int size, int running, int waiting, Duration pacePerKey, Duration longestPace) {
      this(size, running, waiting, pacePerKey, longestPace, Duration.ZERO);
    }

    public Limits(int size, int running, int waiting) {
      this(size, running, waiting, Duration.ZERO, Duration.ZERO);
    }

    public Limits withGap(Duration least) {
      return new Limits(size, running, waiting, pacePerKey, longestPace, least);
    }
  }

  /**
   * Bounds in bytes, for keys that carry data.
   *
   * @param batch a batch ends with the key that takes it to this
   * @param waiting the most in the queue
   */
  public record Weights<K>(ToIntFunction<K> bytes, long batch, long waiting) {}

  /** Whoever waited this long has been given another answer. */
  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(1500);

  private static final long LEAST_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

  private static final class Waiter<V> {
    final Promise<V> answer = Promise.promise();
    long lastJoined;
  }

  private final Loop loop;
  private final Limits limits;
  private final Weights<K> weights;
  private final Function<List<K>, Uni<List<V>>> send;
  private final Map<K, Waiter<V>> waiting = new LinkedHashMap<>();
  private long waitingBytes;
  private int running;
  private boolean scheduled;
  private long lastBatchNanos;
  private long notBefore = System.nanoTime();
  private long gapEnds = System.nanoTime();

  /** {@code send} answers each key in order. */
  public Batcher(Loop loop, Limits limits, Function<List<K>, Uni<List<V>>> send) {
    this(loop, limits, new Weights<>(key -> 0, Long.MAX_VALUE, Long.MAX_VALUE), send);
  }

  public Batcher(
      Loop loop, Limits limits, Weights<K> weights, Function<List<K>, Uni<List<V>>> send) {
    this.weights = weights;
    this.loop = loop;
    this.limits = limits;
    this.send = send;
  }

  public Uni<V> add(K key) {
    Waiter<V> waiter = waiting.get(key);
    if (waiter == null) {
      int bytes = weights.bytes().applyAsInt(key);
      if (waiting.size() >= limits.waiting() || waitingBytes + bytes > weights.waiting()) {
        return Uni.createFrom().failure(new Unavailable("Too many reads are waiting."));
      }
      waiter = new Waiter<>();
      waiting.put(key, waiter);
      waitingBytes += bytes;
    }
    waiter.lastJoined = System.nanoTime();
    schedule();
    return UniHelper.toUni(waiter.answer.future());
  }

  private void schedule() {
    if (scheduled || waiting.isEmpty() || running >= limits.running()) {
      return;
    }
    scheduled = true;
    long now = System.nanoTime();
    long delay = Math.max(gapEnds - now, waiting.size() < limits.size() ? notBefore - now : 0);
    if (delay > 0) {
      loop.after(Duration.ofNanos(delay), this::dispatch);
    } else {
      // After the requests that this turn of the loop has read.
      loop.execute(this::dispatch);
    }
  }

  private void dispatch() {
    long now = System.nanoTime();
    List<K> keys = new ArrayList<>();
    List<Promise<V>> answers = new ArrayList<>();
    List<Promise<V>> abandoned = new ArrayList<>();
    long batchBytes = 0;
    for (var queue = waiting.entrySet().iterator();
        queue.hasNext() && keys.size() < limits.size() && batchBytes < weights.batch(); ) {
      Map.Entry<K, Waiter<V>> next = queue.next();
      queue.remove();
      int bytes = weights.bytes().applyAsInt(next.getKey());
      waitingBytes -= bytes;
      if (now - next.getValue().lastJoined > patience()) {
        abandoned.add(next.getValue().answer);
      } else {
        batchBytes += bytes;
        keys.add(next.getKey());
        answers.add(next.getValue().answer);
      }
    }
    scheduled = false;
    if (!keys.isEmpty()) {
      notBefore =
          now
              + Math.min(
                  limits.longestPace().toNanos(),
                  limits.pacePerKey().toNanos() * (keys.size() - 1));
      gapEnds = now + limits.gap().toNanos();
      run(keys, answers);
    }
    abandoned.forEach(
        answer -> answer.fail(new Unavailable("The read waited too long for its turn.")));
    schedule();
  }

  /**
   * A key must have time left for its batch. Otherwise a standing queue would fill every batch with
   * keys whose readers give up before the answer, and nobody would be served.
   */
  private long patience() {
    return Math.max(LEAST_PATIENCE_NANOS, PATIENCE_NANOS - lastBatchNanos * 3 / 2);
  }

  private void run(List<K> keys, List<Promise<V>> answers) {
    long began = System.nanoTime();
    running++;
    Uni.createFrom()
        .deferred(() -> send.apply(keys))
        .eventually(
            () -> {
              lastBatchNanos = System.nanoTime() - began;
              running--;
              schedule();
            })
        .subscribe()
        .with(
            values -> {
              for (int i = 0; i < answers.size(); i++) {
                answers.get(i).complete(values.get(i));
              }
            },
            failure -> answers.forEach(answer -> answer.fail(failure)));
  }
}
