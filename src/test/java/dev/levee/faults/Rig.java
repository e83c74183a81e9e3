package dev.levee.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.levee.stack.Database;
import dev.levee.stack.Http;
import dev.levee.stack.MySqlServer;
import dev.levee.stack.Pod;
import dev.levee.stack.Proxy;
import dev.levee.stack.RedisServer;
import dev.levee.stack.Reply;
import dev.levee.stack.ShiftedClock;
import dev.levee.stack.Stack;
import dev.levee.stack.Tokens;
import dev.levee.stack.Unchecked;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Two pods, each with a proxy of its own in front of MySQL and of a standalone Redis. */
final class Rig implements AutoCloseable {
  static final Duration SHORT_TTL = Duration.ofSeconds(3);
  static final Duration RECOVERY = Duration.ofSeconds(10);
  static final int PODS = 2;

  /** A write that took this long may have waited out the lease instead of hearing from the pods. */
  private static final Duration LEASE = Duration.ofMillis(500);

  private static final AtomicLong IDS = new AtomicLong();
  private static Rig shared;

  final Duration ttl;
  final Stack stack;

  /** The pods that a load balancer would send nothing to. */
  final Set<Integer> withdrawn = ConcurrentHashMap.newKeySet();

  private final List<Proxy> toMySql = new ArrayList<>();
  private final List<Proxy> toRedis = new ArrayList<>();
  private final List<ShiftedClock> clocks = new ArrayList<>();

  /** The pods are not yet started. Settings that name another Redis replace the standalone one. */
  Rig(MySqlServer mysql, Duration ttl, Map<String, String> settings) {
    this.ttl = ttl;
    stack =
        new Stack(mysql)
            .with("LEVEE_CACHE_TTL", ttl.toSeconds() + "s")
            .with("QUARKUS_SHUTDOWN_DELAY", "500ms");
    for (int pod = 0; pod < PODS; pod++) {
      toMySql.add(new Proxy(mysql.port()));
      toRedis.add(new Proxy(stack.redis().port()));
      Map<String, String> own = new HashMap<>(database().settings(toMySql(pod).port()));
      own.putAll(RedisServer.settings(toRedis(pod).port()));
      clocks.add(new ShiftedClock());
      own.putAll(clock(pod).settings());
      own.putAll(settings);
      stack.addPod(own);
    }
  }

  /** A rig on a MySQL that tests may kill, mended from whatever the last test did. */
  static synchronized Rig shared() {
    if (shared == null) {
      shared = new Rig(new MySqlServer(), SHORT_TTL, Map.of());
    }
    return shared.start();
  }

  /** Brings up whatever is down, and waits for full speed. */
  Rig start() {
    toMySql.forEach(Proxy::mend);
    toRedis.forEach(Proxy::mend);
    mysql().thaw();
    mysql().start();
    redis().thaw();
    redis().start();
    stack.pods().forEach(Pod::thaw);
    stack.pods().forEach(Pod::launch);
    stack.pods().forEach(Pod::awaitReady);
    withdrawn.clear();
    assertThat(awaitFullSpeed(Duration.ofSeconds(60))).isEmpty();
    return this;
  }

  static String newId(String prefix) {
    return prefix + "-" + IDS.incrementAndGet();
  }

  Pod pod(int pod) {
    return stack.pod(pod);
  }

  Http http(int pod) {
    return pod(pod).http();
  }

  Proxy toMySql(int pod) {
    return toMySql.get(pod);
  }

  List<Proxy> toMySql() {
    return List.copyOf(toMySql);
  }

  Proxy toRedis(int pod) {
    return toRedis.get(pod);
  }

  ShiftedClock clock(int pod) {
    return clocks.get(pod);
  }

  Database database() {
    return stack.database();
  }

  MySqlServer mysql() {
    return database().server();
  }

  RedisServer redis() {
    return stack.redis();
  }

  Http.Call get(int pod, String product) {
    return http(pod).get("/v1/products/" + product);
  }

  Http.Call put(int pod, String product, long price) {
    return http(pod).put("/v1/products/" + product, product(product, price)).as(Tokens.ADMIN);
  }

  /** A product, priced 1, that nobody has read. */
  String newProduct(String prefix) {
    String product = newId(prefix);
    persist(put(0, product, 1));
    return product;
  }

  List<String> newProducts(String prefix, int count) {
    List<String> products = Stream.generate(() -> newId(prefix)).limit(count).toList();
    String lines =
        products.stream()
            .map(id -> product(id, 1).put("id", id) + "\n")
            .collect(Collectors.joining());
    persist(
        http(0)
            .request("POST", "/v1/import/products")
            .body("application/x-ndjson", lines)
            .as(Tokens.ADMIN));
    return products;
  }

  void stock(String product, int onHand) {
    persist(
        http(0)
            .put("/v1/inventory/" + product + "/counts", JsonObject.of("onHand", onHand))
            .as(Tokens.WAREHOUSE));
  }

  /** The key is the user id as well, so that MySQL shows which reservations it has made. */
  Http.Call reserve(int pod, String key, String product, int quantity) {
    JsonObject line = JsonObject.of("productId", product, "quantity", quantity);
    return http(pod)
        .post("/v1/reservations", JsonObject.of("userId", key, "lines", List.of(line)))
        .header("Idempotency-Key", key)
        .as(Tokens.CHECKOUT);
  }

  /** Sends a request again for as long as it gets 503, as a client should. For set-up only. */
  static Reply persist(Http.Call call) {
    Reply reply = call.send();
    for (int attempt = 0; attempt < 100 && reply.status() == 503; attempt++) {
      Unchecked.sleep(Duration.ofMillis(200));
      reply = call.send();
    }
    return reply.expect(200, 201, 204);
  }

  /** Empty as soon as the rig is at full speed; otherwise what it lacked when time ran out. */
  Optional<String> awaitFullSpeed(Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    Optional<String> lack = lack();
    while (lack.isPresent() && System.nanoTime() < deadline) {
      Unchecked.sleep(Duration.ofMillis(100));
      lack = lack();
    }
    return lack;
  }

  @Override
  public void close() {
    stack.close();
    toMySql.forEach(Proxy::close);
    toRedis.forEach(Proxy::close);
  }

  static JsonObject product(String name, long price) {
    return JsonObject.of("name", name, "price", price, "currency", "GBP");
  }

  private Optional<String> lack() {
    for (int pod = 0; pod < PODS; pod++) {
      Reply status = http(pod).get("/v1/admin/status").as(Tokens.ADMIN).send();
      if (!status.succeeded() || !isWell(status.json())) {
        return Optional.of("pod " + pod + " reports " + status.text());
      }
    }
    for (int pod = 0; pod < PODS; pod++) {
      String probe = newId("probe");
      Reply written = put(pod, probe, 1).send();
      Reply loaded = get(pod, probe).send();
      Reply fromRedis = get(pod + 1, probe).send();
      Reply fromMemory = get(pod, probe).send();
      if (!written.succeeded()
          || written.took().compareTo(LEASE) >= 0
          || !fromRedis.cacheStatus().contains("detail=redis")
          || !fromMemory.cacheStatus().contains("detail=local")) {
        return Optional.of(
            "on pod %d a write, its read, the other pod's read and a second read gave %s"
                .formatted(pod, List.of(written, loaded, fromRedis, fromMemory)));
      }
    }
    return Optional.empty();
  }

  private static boolean isWell(JsonObject status) {
    return status.getJsonObject("lease").getBoolean("held")
        && status.getJsonObject("redis").getBoolean("up")
        && status.getJsonArray("members").size() == PODS
        && !status.getJsonObject("breakers").getString("loads").equals("open")
        && !status.getJsonObject("filters").encode().contains("building");
  }
}
