package dev.levee.stack;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Three masters, each with a replica, behind one password. */
public final class RedisCluster implements AutoCloseable {
  private static final String PASSWORD = "cluster-test-password";
  private static final int MASTERS = 3;
  private static final int SLOTS = 16_384;
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private final List<RedisServer> nodes = new ArrayList<>();

  public RedisCluster() {
    List<Integer> busPorts = new ArrayList<>();
    for (int i = 0; i < 2 * MASTERS; i++) {
      busPorts.add(Machine.freePort());
      RedisServer node =
          new RedisServer(
              "cluster-enabled yes",
              "cluster-port " + busPorts.get(i),
              "cluster-node-timeout 1000",
              "cluster-replica-validity-factor 0",
              "repl-diskless-sync-delay 0",
              "requirepass " + PASSWORD,
              "masterauth " + PASSWORD);
      node.call("CLUSTER", "SET-CONFIG-EPOCH", "" + (i + 1));
      if (i < MASTERS) {
        node.call(
            "CLUSTER",
            "ADDSLOTSRANGE",
            "" + i * SLOTS / MASTERS,
            "" + ((i + 1) * SLOTS / MASTERS - 1));
      }
      for (int known = 0; known < i; known++) {
        node.call(
            "CLUSTER",
            "MEET",
            Machine.LOOPBACK,
            "" + nodes.get(known).port(),
            "" + busPorts.get(known));
      }
      nodes.add(node);
    }
    for (int i = 0; i < MASTERS; i++) {
      RedisServer replica = nodes.get(MASTERS + i);
      String master = nodes.get(i).call("CLUSTER", "MYID");
      await()
          .atMost(PATIENCE)
          .until(() -> replica.call("CLUSTER", "REPLICATE", master).equals("OK"));
    }
  }

  public Map<String, String> settings() {
    return Map.of(
        "LEVEE_REDIS_MODE", "cluster", "LEVEE_REDIS_URL", RedisServer.urls(nodes, PASSWORD));
  }

  /** In the order in which the pods are told of them. */
  public List<RedisServer> nodes() {
    return List.copyOf(nodes);
  }

  /** The living nodes that take writes. */
  public List<RedisServer> masters() {
    return nodes.stream()
        .filter(node -> node.isAlive() && node.call("ROLE").startsWith("master"))
        .toList();
  }

  /** Waits until every slot is served and every master has a replica that could take over. */
  public void awaitSettled() {
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                masters().size() == MASTERS
                    && nodes.stream()
                        .map(
                            node -> node.call("CLUSTER", "INFO") + node.call("INFO", "replication"))
                        .allMatch(
                            info ->
                                info.contains("cluster_state:ok")
                                    && !info.contains("master_link_status:down")));
  }

  @Override
  public void close() {
    nodes.forEach(RedisServer::close);
  }
}
