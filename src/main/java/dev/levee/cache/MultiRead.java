package dev.levee.cache;

import dev.levee.base.Loop;
import dev.levee.base.Unavailable;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One read of many keys, some of which are not in memory. Its first round brings the small values
 * and the sizes of the large. Later rounds bring those large ones that the reader needs, if there
 * is room for them all. Confined to the {@link Loop}.
 */
final class MultiRead<K, V> {
  /** The futures and listeners that wait for one key. */
  private static final int AWAITED_BYTES = 256;

  /** A smaller value is not worth an entry in the account. */
  private static final int COUNTED_BYTES = 512;

  /** MySQL tells the size of the long columns only. */
  private static final int ESTIMATE_SLACK = 1024;

  private final Cache<K, V> cache;
  private final HeldBytes.Account account;
  private final List<K> keys;
  private final long oldest;
  private final Extent<V> extent;
  private final List<@Nullable Answer<V>> answers;

  /** Exact where there is an answer, and 0 where not even an estimate has come. */
  private final int[] sizes;

  private final Promise<List<Answer<V>>> result = Promise.promise();
  private final long began = System.nanoTime();
  private int awaited;

  MultiRead(Cache<K, V> cache, HeldBytes held, List<K> keys, long oldest, Extent<V> extent) {
    this.cache = cache;
    this.keys = keys;
    this.oldest = oldest;
    this.extent = extent;
    account = held.new Account();
    answers = new ArrayList<>(Collections.nCopies(keys.size(), null));
    sizes = new int[keys.size()];
  }

  /** {@code known} answers the first keys. */
  Future<List<Answer<V>>> run(List<Answer<V>> known) {
    for (int place = 0; place < keys.size(); place++) {
      if (place < known.size()) {
        accept(place, known.get(place));
      } else {
        sizes[place] = cache.likelySize(keys.get(place));
      }
    }
    known.clear();
    round();
    return result.future();
  }

  private void round() {
    int needed = extent.count().applyAsInt(this::sizeAt);
    List<Integer> unsized = new ArrayList<>();
    List<Integer> large = new ArrayList<>();
    for (int place = 0; place < needed; place++) {
      if (answers.get(place) == null) {
        (sizes[place] == 0 ? unsized : large).add(place);
      }
    }
    if (unsized.isEmpty() && large.isEmpty()) {
      account.close();
      result.complete(answers.stream().limit(needed).map(Objects::requireNonNull).toList());
    } else if (System.nanoTime() - began > Cache.PATIENCE.toNanos()) {
      fail(new Unavailable("The documents could not all be loaded in time."));
    } else if (unsized.isEmpty()) {
      large.forEach(place -> hold(place, sizes[place] + ESTIMATE_SLACK));
      fetch(large.subList(0, Math.min(large.size(), Portion.FEW)), true);
    } else {
      account.charge(unsized.size() * AWAITED_BYTES);
      fetch(unsized, false);
    }
  }

  private int sizeAt(int place) {
    Answer<V> known = answers.get(place) == null ? cache.known(keys.get(place)) : null;
    if (known != null) {
      accept(place, known);
    }
    return sizes[place];
  }

  private void fetch(List<Integer> places, boolean whole) {
    awaited = places.size();
    for (int place : places) {
      if (!goesOn()) {
        return;
      }
      cache.fetch(keys.get(place), oldest, whole).onComplete(outcome -> arrived(place, outcome));
    }
  }

  private void arrived(int place, AsyncResult<Answer<V>> outcome) {
    if (result.future().isComplete()) {
      return;
    }
    if (outcome.succeeded()) {
      accept(place, outcome.result());
    } else if (outcome.cause() instanceof Oversized oversized) {
      sizes[place] = oversized.bytes();
    } else {
      fail(outcome.cause());
    }
    if (goesOn() && --awaited == 0) {
      round();
    }
  }

  private void accept(int place, Answer<V> answer) {
    answers.set(place, answer);
    sizes[place] = extent.bytesOf(answer);
    hold(place, sizes[place]);
  }

  private void hold(int place, int bytes) {
    if (bytes >= COUNTED_BYTES) {
      account.hold(List.of(cache, keys.get(place)), bytes);
    }
  }

  private boolean goesOn() {
    if (!result.future().isComplete() && !account.fits()) {
      fail(new Unavailable("Too many large documents are being loaded on this pod."));
    }
    return !result.future().isComplete();
  }

  /** Loads that are still under way refer to this read, so it lets go of its values. */
  private void fail(Throwable failure) {
    answers.clear();
    account.close();
    result.fail(failure);
  }
}
