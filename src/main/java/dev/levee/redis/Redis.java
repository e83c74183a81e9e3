package dev.levee.redis;

import dev.levee.base.Loop;
import dev.levee.base.Resolver;
import dev.levee.base.ServerUrl;
import dev.levee.base.Settings;
import dev.levee.base.Unavailable;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Redis, which may be gone at any moment: every use of it is bounded in time and may fail. Confined
 * to the {@link Loop}.
 */
@Singleton
public final class Redis {
  /** Changes with the format of any value, so that pods of two releases never read each other's. */
  private static final int FORMAT = 1;

  private static final Duration REFRESH = Duration.ofMillis(500);

  private final Loop loop;
  private final Topology topology;
  private final Broadcast broadcast;
  private final String prefix;
  private final ErrorReplies errors;
  private volatile boolean up;
  private volatile @Nullable String connectionProblem;

  Redis(Loop loop, Resolver resolver, Settings settings, MeterRegistry meters) {
    this.loop = loop;
    prefix = "levee:" + FORMAT + ":" + settings.mysql.database() + ":";
    errors = new ErrorReplies(meters);
    Function<ServerUrl, Node> newNode =
        url -> new Node(loop, resolver, errors, url, settings.redisCa);
    topology = new Topology(loop, settings, errors, newNode);
    broadcast = new Broadcast(loop, topology, prefix + "pods", newNode);
    loop.every(REFRESH, this::refresh);
    Gauge.builder("levee.redis.up", () -> up ? 1 : 0).register(meters);
  }

  /** Gives Redis a moment to connect. A pod starts without it too. */
  public Uni<Void> connect(Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    return loop.call(
        () ->
            Loop.repeat(
                () ->
                    refresh()
                        .chain(() -> loop.sleep(Duration.ofMillis(10)))
                        .map(
                            ignored ->
                                !(up && broadcast.isListening())
                                    && System.nanoTime() - deadline < 0)));
  }

  private Uni<Void> refresh() {
    return topology
        .refresh()
        .invoke(
            () -> {
              connectionProblem = topology.problem().orElse(null);
              up = topology.isUp();
              errors.forgetOld();
              broadcast.tend();
            });
  }

  public boolean isUp() {
    return up;
  }

  /** Why it is down, or else what it has lately refused. */
  public @Nullable String problem() {
    String down = connectionProblem;
    return down != null ? down : errors.problem();
  }

  public long errorReplies() {
    return errors.count();
  }

  public Broadcast broadcast() {
    return broadcast;
  }

  /** The braces keep a key on the same cluster node as any key that is made by adding to it. */
  public String key(String kind, String id) {
    return prefix + "{" + kind + ":" + id + "}";
  }

  public Uni<Response> send(String key, Request request) {
    return topology
        .master(topology.slot(key))
        .map(master -> master.send(request))
        .orElseGet(() -> Uni.createFrom().failure(new Unavailable("Redis cannot be reached.")));
  }

  /**
   * Sends the items in as few commands as the topology allows. Each command must answer with one
   * element for each of its items. An item whose command failed gets null.
   */
  public <T> Uni<List<@Nullable Response>> sendAll(
      List<T> items, Function<T, String> keyOf, Function<List<T>, Request> command) {
    boolean apart = errors.slotsKeptApart();
    // A server that has just said CROSSSLOT did none of the command.
    return sendBySlot(items, keyOf, command)
        .chain(
            answers ->
                apart == errors.slotsKeptApart() || !answers.contains(null)
                    ? Uni.createFrom().item(answers)
                    : sendBySlot(items, keyOf, command));
  }

  private <T> Uni<List<@Nullable Response>> sendBySlot(
      List<T> items, Function<T, String> keyOf, Function<List<T>, Request> command) {
    Map<Integer, List<Integer>> bySlot =
        IntStream.range(0, items.size())
            .boxed()
            .collect(Collectors.groupingBy(place -> topology.slot(keyOf.apply(items.get(place)))));
    List<@Nullable Response> answers = new ArrayList<>(Collections.nCopies(items.size(), null));
    List<Uni<Response>> commands = new ArrayList<>();
    for (List<Integer> places : bySlot.values()) {
      List<T> group = places.stream().map(items::get).toList();
      commands.add(
          send(keyOf.apply(group.get(0)), command.apply(group))
              .invoke(
                  answer -> {
                    for (int i = 0; i < places.size(); i++) {
                      answers.set(places.get(i), answer.get(i));
                    }
                  })
              .onFailure()
              .recoverWithNull());
    }
    return commands.isEmpty()
        ? Uni.createFrom().item(answers)
        : Uni.join().all(commands).andFailFast().replaceWith(answers);
  }

  /**
   * A script call. Its text is sent each time, so a server that has never seen it needs no care.
   */
  public static Request script(String lua, List<String> keys) {
    Request request = Request.cmd(Command.EVAL).arg(lua).arg(keys.size());
    keys.forEach(request::arg);
    return request;
  }
}
