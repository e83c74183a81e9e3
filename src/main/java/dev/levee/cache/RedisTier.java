package dev.levee.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import dev.levee.base.Batcher;
import dev.levee.base.Body;
import dev.levee.base.Loop;
import dev.levee.base.ServerClock;
import dev.levee.base.Unavailable;
import dev.levee.changes.ChangeLog;
import dev.levee.changes.Kind;
import dev.levee.changes.Position;
import dev.levee.redis.Redis;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import io.vertx.redis.client.ResponseType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Documents in Redis, and the lock that lets one pod load a key for the whole cluster.
 *
 * <p>The lock only saves work. If it is lost, or held by a dead pod, or Redis fails, the reader
 * loads for itself. Confined to the {@link Loop}.
 */
final class RedisTier implements Tier<String, Body> {
  /** {@code lock} is the owner's token if it was won, and empty if Redis could not be asked. */
  private record Claim(@Nullable String lock, @Nullable Entry<Body> copy) {}

  /** Gives up a lock, and stores the entry if one was loaded. */
  private record Release(String id, String lock, @Nullable Entry<Body> entry) {
    int bytes() {
      return entry == null || entry.value == null ? 0 : entry.value.weight();
    }
  }

  /** The key has changed at this position. */
  record Change(String id, Position position) {}

  private static final Batcher.Limits LIMITS = new Batcher.Limits(256, 4, 20_000);
  private static final int STORE_BYTES = 512 << 10;
  private static final int LOCK_MILLIS = 1500;
  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(900);
  private static final Claim UNASKED = new Claim("", null);

  /** Gives the size in place of a value that is larger than its share. */
  private static final String LOOK =
      """
      local out, share = {}, tonumber(ARGV[1])
      for i, key in ipairs(KEYS) do
        local size = redis.call('STRLEN', key)
        out[i] = size > share and size or size > 0 and redis.call('GET', key)
      end
      return out""";

  /** Looks again under the lock: the last holder may just have stored the value. */
  private static final String CLAIM =
      """
      local out, share = {}, tonumber(ARGV[3])
      for i = 1, #KEYS / 2 do
        local size = redis.call('STRLEN', KEYS[2 * i - 1])
        if size > share then
          out[i] = size
        else
          local won = redis.call('SET', KEYS[2 * i], ARGV[1], 'NX', 'PX', ARGV[2])
          out[i] = {won and 1 or 0, size > 0 and redis.call('GET', KEYS[2 * i - 1])}
        end
      end
      return out""";

  private static final String RELEASE =
      """
      local out = {}
      for i = 1, #KEYS / 2 do
        local key, lock, millis = KEYS[2 * i - 1], KEYS[2 * i], tonumber(ARGV[3 * i - 1])
        if redis.call('GET', lock) == ARGV[3 * i - 2] then redis.call('DEL', lock) end
        if millis > 0 then redis.call('SET', key, ARGV[3 * i], 'PX', millis) end
        out[i] = 1
      end
      return out""";

  private static final String SWEEP =
      """
      local out = {}
      for i, key in ipairs(KEYS) do
        local epoch, seq = string.match(redis.call('GETRANGE', key, 0, 48), '^(%d+) (%d+)')
        local old = epoch and (epoch ~= ARGV[2 * i - 1] or tonumber(seq) < tonumber(ARGV[2 * i]))
        out[i] = old and redis.call('DEL', key) or 0
      end
      return out""";

  private final Loop loop;
  private final Redis redis;
  private final ChangeLog log;
  private final ServerClock clock;
  private final Kind kind;
  private final BoundedReads<String, Optional<Entry<Body>>> looks;
  private final BoundedReads<String, Claim> claims;
  private final Batcher<Release, Boolean> releases;

  RedisTier(Loop loop, Redis redis, ChangeLog log, ServerClock clock, Kind kind) {
    this.loop = loop;
    this.redis = redis;
    this.log = log;
    this.clock = clock;
    this.kind = kind;
    looks = new BoundedReads<>(loop, LIMITS, this::lookAll);
    claims = new BoundedReads<>(loop, LIMITS, this::claimAll);
    releases =
        new Batcher<>(
            loop,
            LIMITS,
            new Batcher.Weights<>(
                Release::bytes, STORE_BYTES, Runtime.getRuntime().maxMemory() / 32),
            this::releaseAll);
  }

  @Override
  public Uni<@Nullable Entry<Body>> look(String id) {
    return look(id, true);
  }

  @Override
  public Uni<@Nullable Entry<Body>> look(String id, boolean whole) {
    return looks
        .read(id, whole)
        .map(copy -> copy.orElse(null))
        .onFailure(RedisTier::isFault)
        .recoverWithNull();
  }

  private static boolean isFault(Throwable failure) {
    return !(failure instanceof Oversized);
  }

  @Override
  public Uni<Found<Body>> obtain(Demand<String> demand, Supplier<Uni<Found<Body>>> load) {
    return Tier.super.obtain(demand, () -> claim(demand, load, System.nanoTime()));
  }

  private Uni<Found<Body>> claim(
      Demand<String> demand, Supplier<Uni<Found<Body>>> load, long since) {
    return claims
        .read(demand.key(), demand.whole())
        .onFailure(RedisTier::isFault)
        .recoverWithItem(UNASKED)
        .chain(
            claim -> {
              String lock = claim.lock();
              if (claim.copy() != null && demand.isMetBy(claim.copy())) {
                if (lock != null) {
                  release(demand.key(), lock, null);
                }
                return Uni.createFrom().item(new Found<>(claim.copy(), Origin.REDIS));
              }
              long waited = System.nanoTime() - since;
              if (lock == null && waited < PATIENCE_NANOS) {
                Duration pause =
                    Duration.ofNanos(Math.min(waited / 2, TimeUnit.MILLISECONDS.toNanos(25)))
                        .plusMillis(1);
                return loop.sleep(pause).chain(() -> claim(demand, load, since));
              }
              return load.get()
                  .onItemOrFailure()
                  .invoke(
                      (found, failure) ->
                          release(
                              demand.key(),
                              Objects.toString(lock, ""),
                              failure == null ? found.entry() : null));
            });
  }

  /** If too many bytes wait to be stored, the entry stays in this pod, but the lock is given up. */
  private void release(String id, String lock, @Nullable Entry<Body> entry) {
    loop.background(
        () ->
            releases
                .add(new Release(id, lock, entry))
                .onFailure()
                .recoverWithUni(() -> releases.add(new Release(id, lock, null)))
                .replaceWithVoid());
  }

  /** Deletes the copies that are older than the changes. Fails unless Redis has done so. */
  Uni<Void> sweep(List<Change> changes) {
    return redis
        .sendAll(
            changes,
            change -> key(change.id()),
            group -> {
              Request request =
                  Redis.script(SWEEP, Lists.transform(group, change -> key(change.id())));
              group.forEach(
                  change -> request.arg(change.position().epoch()).arg(change.position().seq()));
              return request;
            })
        .invoke(
            answers -> {
              if (answers.contains(null)) {
                throw new Unavailable("Redis failed.");
              }
            })
        .replaceWithVoid();
  }

  private Uni<List<Future<Optional<Entry<Body>>>>> lookAll(List<String> ids, int share) {
    return redis
        .sendAll(
            Lists.transform(ids, this::key),
            key -> key,
            keys -> {
              if (share != Portion.UNLIMITED) {
                return Redis.script(LOOK, keys).arg(share);
              }
              Request request = Request.cmd(Command.MGET);
              keys.forEach(request::arg);
              return request;
            })
        .map(values -> unlessOversized(values, value -> Optional.ofNullable(decode(value))));
  }

  private Uni<List<Future<Claim>>> claimAll(List<String> ids, int share) {
    String token = Long.toHexString(ThreadLocalRandom.current().nextLong());
    return redis
        .sendAll(
            ids,
            this::key,
            group ->
                Redis.script(CLAIM, keysAndLocks(group)).arg(token).arg(LOCK_MILLIS).arg(share))
        .map(
            answers ->
                unlessOversized(
                    answers,
                    answer ->
                        answer == null
                            ? UNASKED
                            : new Claim(
                                answer.get(0).toInteger() == 1 ? token : null,
                                decode(answer.get(1)))));
  }

  private static <T> List<Future<T>> unlessOversized(
      List<@Nullable Response> answers, Function<@Nullable Response, T> read) {
    List<Future<T>> outcomes = new ArrayList<>(answers.size());
    for (Response answer : answers) {
      outcomes.add(
          answer != null && answer.type() == ResponseType.NUMBER
              ? Future.failedFuture(new Oversized(answer.toInteger()))
              : Future.succeededFuture(read.apply(answer)));
    }
    return outcomes;
  }

  private Uni<List<Boolean>> releaseAll(List<Release> all) {
    return redis
        .sendAll(
            all,
            release -> key(release.id()),
            group -> {
              Request request =
                  Redis.script(RELEASE, keysAndLocks(Lists.transform(group, Release::id)));
              group.forEach(release -> addValue(request.arg(release.lock()), release));
              return request;
            })
        .map(answers -> answers.stream().map(Objects::nonNull).toList());
  }

  /**
   * Absence stays in the pod, so made-up ids cannot fill Redis; nor is a value stored that has
   * since changed.
   */
  private void addValue(Request request, Release release) {
    Entry<Body> entry = release.entry();
    if (entry == null
        || entry.value == null
        || entry.asOf.seq() < log.stamps().required(kind, release.id())) {
      request.arg(0).arg("");
    } else {
      String stamp = new Stamped(entry.asOf, entry.loadedAt, entry.expiresAt).text();
      request
          .arg(entry.expiresAt - clock.millis())
          .arg(Bytes.concat((stamp + "\n").getBytes(UTF_8), entry.value.bytes()));
    }
  }

  private static @Nullable Entry<Body> decode(@Nullable Response value) {
    if (value == null) {
      return null;
    }
    byte[] bytes = value.toBytes();
    int end = Bytes.indexOf(bytes, (byte) '\n');
    Stamped stamp = end < 0 ? null : Stamped.parse(new String(bytes, 0, end, UTF_8));
    return stamp == null
        ? null
        : stamp.on(new Body(Arrays.copyOfRange(bytes, end + 1, bytes.length)));
  }

  private List<String> keysAndLocks(List<String> ids) {
    return ids.stream().map(this::key).flatMap(key -> Stream.of(key, key + ":lock")).toList();
  }

  private String key(String id) {
    return redis.key(kind.label(), id);
  }
}
