package dev.levee.deals;

import dev.levee.base.ServerClock;
import dev.levee.cache.Entry;
import dev.levee.cache.Stamped;
import dev.levee.cache.Tier;
import dev.levee.changes.ChangeLog;
import dev.levee.changes.Stamps;
import dev.levee.http.Json;
import dev.levee.mysql.Source;
import dev.levee.redis.Redis;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Each slot's line-up in Redis, twice: list A, and list B, which is written first and lives longer.
 * A list's first element is its stamp, so an old list is passed over like any old entry. Confined
 * to the {@link Loop}.
 */
final class DealLists implements Tier<Window, Window.View> {
  private static final Duration A_OUTLIVES_SLOT = Duration.ofSeconds(10);
  private static final Duration B_OUTLIVES_SLOT = Duration.ofMinutes(1);
  private static final int LOCK_MILLIS = 1000;

  private static final String READ =
      """
      return {redis.call('LINDEX', KEYS[1], 0), redis.call('LLEN', KEYS[1]) - 1, redis.call('LRANGE', KEYS[1], ARGV[1], ARGV[2])}""";

  /** In one script, so that no reader meets half a list. Lua can unpack only so much at a time. */
  private static final String REPLACE =
      """
      redis.call('DEL', KEYS[1])
      for i = 2, #ARGV, 1000 do redis.call('RPUSH', KEYS[1], unpack(ARGV, i, math.min(i + 999, #ARGV))) end
      return redis.call('PEXPIRE', KEYS[1], ARGV[1])""";

  private final Redis redis;
  private final ChangeLog log;
  private final ServerClock clock;
  private final Slots slots;

  DealLists(Redis redis, ChangeLog log, ServerClock clock, Slots slots) {
    this.redis = redis;
    this.log = log;
    this.clock = clock;
    this.slots = slots;
  }

  @Override
  public Uni<@Nullable Entry<Window.View>> look(Window window) {
    return read("a", window).onItem().ifNull().switchTo(() -> read("b", window));
  }

  /** Writes both lists again if either is missing or old, unless another pod is doing so. */
  Uni<Void> tend(long slot, Source source) {
    Window first = new Window(slot, 0, 1);
    String lock = key("a", slot) + ":lock";
    return read("a", first)
        .onItem()
        .ifNotNull()
        .transformToUni(a -> read("b", first))
        .chain(
            whole ->
                whole != null
                    ? Uni.createFrom().nullItem()
                    : redis.send(
                        lock,
                        Request.cmd(Command.SET)
                            .arg(lock)
                            .arg(1)
                            .arg("NX")
                            .arg("PX")
                            .arg(LOCK_MILLIS)))
        .onItem()
        .ifNotNull()
        .transformToUni(
            won ->
                rebuild(slot, source)
                    .call(() -> redis.send(lock, Request.cmd(Command.DEL).arg(lock))));
  }

  private Uni<Void> rebuild(long slot, Source source) {
    Stamped stamp = new Stamped(log.stamps().applied(), clock.millis(), slots.next(slot) * 1000);
    return SlotTable.offers(source, slot)
        .map(offers -> offers.stream().map(offer -> Json.text(offer.json())).toList())
        .call(items -> replace(key("b", slot), stamp, B_OUTLIVES_SLOT, items))
        .call(items -> replace(key("a", slot), stamp, A_OUTLIVES_SLOT, items))
        .replaceWithVoid();
  }

  private Uni<Response> replace(String key, Stamped stamp, Duration outlives, List<String> items) {
    Request request =
        Redis.script(REPLACE, List.of(key))
            .arg(stamp.expiresAt() - clock.millis() + outlives.toMillis())
            .arg(stamp.text());
    items.forEach(request::arg);
    return redis.send(key, request);
  }

  /** Null unless the list is there and has seen the slot's last change. */
  private Uni<@Nullable Entry<Window.View>> read(String list, Window window) {
    String key = key(list, window.slot());
    return redis
        .send(
            key,
            Redis.script(READ, List.of(key))
                .arg(window.offset() + 1)
                .arg(window.offset() + window.size()))
        .map(
            answer -> {
              Stamped stamp = Stamped.parse(Objects.toString(answer.get(0), ""));
              Stamps stamps = log.stamps();
              if (stamp == null
                  || !stamps.admits(stamp.asOf(), Window.required(stamps, window.slot()))) {
                return null;
              }
              return stamp.on(
                  new Window.View(
                      answer.get(1).toInteger(),
                      answer.get(2).stream()
                          .map(item -> Offer.decode(Json.parse(item.toBytes())))
                          .toList()));
            })
        .onFailure()
        .recoverWithNull();
  }

  private String key(String list, long slot) {
    return redis.key("deals-" + list, Long.toString(slot));
  }
}
