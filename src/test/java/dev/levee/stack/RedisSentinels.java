package dev.levee.stack;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A master, a replica and three sentinels, all behind one password. */
public final class RedisSentinels implements AutoCloseable {
  private static final String NAME = "shop";
  private static final String PASSWORD = "sentinel-test-password";
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private final List<RedisServer> servers = new ArrayList<>();
  private final List<RedisServer> sentinels = new ArrayList<>();

  public RedisSentinels() {
    for (int i = 0; i < 2; i++) {
      servers.add(
          new RedisServer(
              "requirepass " + PASSWORD, "masterauth " + PASSWORD, "repl-diskless-sync-delay 0"));
    }
    int masterPort = servers.get(0).port();
    servers.get(1).call("REPLICAOF", Machine.LOOPBACK, "" + masterPort);
    await().atMost(PATIENCE).until(() -> isInStep(servers.get(1)));
    for (int i = 0; i < 3; i++) {
      sentinels.add(
          new RedisServer(
              "redis-sentinel",
              List.of(
                  "requirepass " + PASSWORD,
                  "sentinel monitor %s %s %d 2".formatted(NAME, Machine.LOOPBACK, masterPort),
                  "sentinel auth-pass " + NAME + " " + PASSWORD,
                  "sentinel down-after-milliseconds " + NAME + " 1000",
                  "sentinel failover-timeout " + NAME + " 3000")));
    }
  }

  public Map<String, String> settings() {
    return Map.of(
        "LEVEE_REDIS_MODE",
        "sentinel",
        "LEVEE_REDIS_MASTER",
        NAME,
        "LEVEE_REDIS_URL",
        RedisServer.urls(sentinels, PASSWORD));
  }

  public List<RedisServer> sentinels() {
    return List.copyOf(sentinels);
  }

  /** The master that every sentinel names. Waits for them to agree. */
  public RedisServer master() {
    List<RedisServer> named =
        await().atMost(PATIENCE).until(this::namedMasters, all -> all.size() == 1);
    return named.get(0);
  }

  /** Waits until the sentinels know each other and could fail over. */
  public void awaitSettled() {
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                servers.stream().filter(RedisSentinels::isInStep).count() == 1
                    && sentinels.stream().allMatch(RedisSentinels::isSettled));
  }

  /** Promotes the replica while the master lives. */
  public void failOver() {
    RedisServer old = master();
    await()
        .atMost(PATIENCE)
        .until(() -> sentinels.get(0).call("SENTINEL", "FAILOVER", NAME).equals("OK"));
    awaitMasterOtherThan(old);
  }

  /** Waits for a failover, and then demotes the old master at once, as a sentinel would in 8 s. */
  public void awaitMasterOtherThan(RedisServer old) {
    RedisServer promoted = await().atMost(PATIENCE).until(this::master, now -> now != old);
    old.start();
    old.call("REPLICAOF", Machine.LOOPBACK, "" + promoted.port());
  }

  @Override
  public void close() {
    sentinels.forEach(RedisServer::close);
    servers.forEach(RedisServer::close);
  }

  private List<RedisServer> namedMasters() {
    List<String> addresses =
        sentinels.stream()
            .map(sentinel -> sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME))
            .toList();
    return servers.stream()
        .filter(server -> addresses.contains(Machine.LOOPBACK + "\n" + server.port()))
        .toList();
  }

  private static boolean isInStep(RedisServer replica) {
    return replica.call("INFO", "replication").contains("master_link_status:up");
  }

  private static boolean isSettled(RedisServer sentinel) {
    return sentinel.call("SENTINEL", "MASTER", NAME).contains("num-other-sentinels\n2")
        && sentinel.call("SENTINEL", "REPLICAS", NAME).contains("flags\nslave\n");
  }
}
