package dev.levee.redis;

import dev.levee.base.Condition;
import dev.levee.base.Loop;
import dev.levee.base.ServerUrl;
import dev.levee.base.Settings;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import io.vertx.redis.client.impl.ZModem;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Which server holds a key, asked again twice a second. The client's own Sentinel and Cluster modes
 * stay on a demoted master, and fail or hang while any one node is down.
 */
final class Topology {
  private static final int SLOTS = 16384;

  private final Loop loop;
  private final Settings settings;
  private final ErrorReplies errors;
  private final Function<ServerUrl, Node> newNode;
  private final ServerUrl template;
  private final Map<ServerUrl, Node> nodes = new LinkedHashMap<>();
  private final List<Node> seeds = new ArrayList<>();
  private final Condition discovery = new Condition("Redis");

  /** The master of each range of slots, by the range's first slot. */
  private NavigableMap<Integer, Node> masters = new TreeMap<>();

  private int turn;

  Topology(Loop loop, Settings settings, ErrorReplies errors, Function<ServerUrl, Node> newNode) {
    this.errors = errors;
    this.newNode = newNode;
    this.loop = loop;
    this.settings = settings;
    template = settings.redisUrls.get(0);
    boolean sentinel = settings.redisMode == Settings.RedisMode.SENTINEL;
    for (ServerUrl url : settings.redisUrls) {
      // A sentinel has no numbered databases.
      seeds.add(node(sentinel ? url.withoutPath() : url));
    }
    if (settings.redisMode == Settings.RedisMode.STANDALONE) {
      masters.put(0, seeds.get(0));
    }
  }

  /** Keys with the same slot may share a command. */
  int slot(String key) {
    return settings.redisMode == Settings.RedisMode.CLUSTER || errors.slotsKeptApart()
        ? ZModem.generate(key) % SLOTS
        : 0;
  }

  Optional<Node> master(int slot) {
    return Optional.ofNullable(masters.floorEntry(slot)).map(Map.Entry::getValue);
  }

  /** Where to publish and subscribe: a cluster passes messages on to all of its nodes. */
  Optional<Node> anyMaster() {
    return masters.values().stream().filter(Node::isUp).findFirst();
  }

  boolean isUp() {
    return !masters.isEmpty() && masters.values().stream().allMatch(Node::isUp);
  }

  /** Why a master cannot be reached, or none be found. */
  Optional<String> problem() {
    Collection<Node> needed = masters.isEmpty() ? seeds : masters.values();
    return Stream.concat(Stream.of(discovery.problem()), needed.stream().map(Node::problem))
        .filter(Objects::nonNull)
        .findFirst();
  }

  Uni<Void> refresh() {
    for (Node node : List.copyOf(nodes.values())) {
      loop.background(
          () -> node.isUp() ? node.send(Request.cmd(Command.PING)).replaceWithVoid() : node.tend());
    }
    Uni<Void> asked =
        switch (settings.redisMode) {
          case STANDALONE -> Uni.createFrom().voidItem();
          case SENTINEL -> askSentinels();
          case CLUSTER -> askCluster();
        };
    return asked.onFailure().recoverWithNull();
  }

  private Uni<Void> askSentinels() {
    Request question =
        Request.cmd(Command.SENTINEL).arg("get-master-addr-by-name").arg(settings.redisMaster);
    List<Uni<Response>> answers =
        seeds.stream().map(seed -> seed.send(question).onFailure().recoverWithNull()).toList();
    return Uni.join()
        .all(answers)
        .andFailFast()
        .invoke(
            all -> {
              List<ServerUrl> votes =
                  all.stream()
                      .filter(Objects::nonNull)
                      .map(
                          answer ->
                              template.at(answer.get(0).toString(), answer.get(1).toInteger()))
                      .toList();
              // A sentinel that is cut off still names the old master.
              votes.stream()
                  .max(Comparator.comparingInt(vote -> Collections.frequency(votes, vote)))
                  .ifPresentOrElse(
                      master -> adopt(new TreeMap<>(Map.of(0, node(master)))),
                      () ->
                          complain(
                              "no sentinel knows the master. Check LEVEE_REDIS_MASTER and LEVEE_REDIS_MODE."));
            })
        .replaceWithVoid();
  }

  private Uni<Void> askCluster() {
    List<Node> reachable = nodes.values().stream().filter(Node::isUp).toList();
    if (reachable.isEmpty()) {
      return Uni.createFrom().voidItem();
    }
    Node asked = reachable.get(Math.floorMod(turn++, reachable.size()));
    return asked
        .send(Request.cmd(Command.CLUSTER).arg("SLOTS"))
        .invoke(
            ranges -> {
              TreeMap<Integer, Node> found = new TreeMap<>();
              for (Response range : ranges) {
                String host = Objects.toString(range.get(2).get(0), "");
                found.put(
                    range.get(0).toInteger(),
                    node(
                        template.at(
                            host.isEmpty() ? asked.url().host() : host,
                            range.get(2).get(1).toInteger())));
              }
              adopt(found);
            })
        .onFailure()
        .invoke(
            () -> complain("the server does not list a cluster's slots. Check LEVEE_REDIS_MODE."))
        .replaceWithVoid();
  }

  private void complain(String why) {
    if (seeds.stream().allMatch(Node::isUp)) {
      discovery.failed(why);
    }
  }

  private void adopt(NavigableMap<Integer, Node> found) {
    discovery.mended();
    masters = found;
    for (Node node : List.copyOf(nodes.values())) {
      if (found.containsValue(node)) {
        loop.background(node::tend);
      } else if (!seeds.contains(node)) {
        nodes.remove(node.url());
        node.close();
      }
    }
  }

  private Node node(ServerUrl url) {
    return nodes.computeIfAbsent(url, newNode);
  }
}
