package dev.levee.stack;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A shop: a fresh schema, a Redis of its own, and pods.
 *
 * <pre>{@code
 * Stack shop = Stack.shared(); // two pods, for tests that harm nothing and use ids of their own
 * shop.a().http().put("/v1/products/p", json).as(Tokens.ADMIN).send().expect(201);
 * shop.b().given().get("/v1/products/p").then().statusCode(200);
 *
 * try (Stack own = new Stack().with("LEVEE_CACHE_TTL", "2s").startPods(2)) { ... }
 * }</pre>
 */
public final class Stack implements AutoCloseable {
  private static Stack shared;

  private final Database database;
  private final RedisServer redis = new RedisServer();
  private final Map<String, String> settings = new HashMap<>(Tokens.settings());
  private final List<Pod> pods = new ArrayList<>();

  /** On the MySQL server that this JVM shares. */
  public Stack() {
    this(MySqlServer.shared());
  }

  /** On a server that the caller owns and closes. */
  public Stack(MySqlServer mysql) {
    database = mysql.newDatabase();
    settings.putAll(database.settings(mysql.port()));
    settings.putAll(RedisServer.settings(redis.port()));
  }

  /** Two pods with the default settings, started on first use. Never close it. */
  public static synchronized Stack shared() {
    if (shared == null) {
      shared = new Stack().startPods(2);
    }
    return shared;
  }

  /** Sets an environment variable for the pods that are added from now on. */
  public Stack with(String name, String value) {
    return with(Map.of(name, value));
  }

  public Stack with(Map<String, String> more) {
    settings.putAll(more);
    return this;
  }

  /** Starts further pods, all at once, and waits until they are ready. */
  public Stack startPods(int count) {
    List<Pod> added = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      added.add(addPod(Map.of()));
    }
    added.forEach(Pod::launch);
    added.forEach(Pod::awaitReady);
    return this;
  }

  /** A further pod, with some settings of its own, not yet started. */
  public Pod addPod(Map<String, String> own) {
    Map<String, String> all = new HashMap<>(settings);
    all.putAll(own);
    Pod pod = new Pod(all);
    pods.add(pod);
    return pod;
  }

  public Pod a() {
    return pods.get(0);
  }

  public Pod b() {
    return pods.get(1);
  }

  /** Pods in turn: any number will do, so that a load spreads over all of them. */
  public Pod pod(int turn) {
    return pods.get(turn % pods.size());
  }

  public List<Pod> pods() {
    return List.copyOf(pods);
  }

  public Database database() {
    return database;
  }

  public RedisServer redis() {
    return redis;
  }

  @Override
  public void close() {
    pods.forEach(Pod::close);
    redis.close();
  }
}
