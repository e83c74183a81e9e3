package dev.levee.faults;

import static dev.levee.faults.Versions.ABSENT;
import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.levee.faults.Service.Request;
import dev.levee.faults.Traffic.Operation;
import dev.levee.faults.Versions.Read;
import dev.levee.faults.Versions.Write;
import dev.levee.stack.Http;
import dev.levee.stack.Reply;
import dev.levee.stack.Tokens;
import io.vertx.core.json.JsonObject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Readers and writers of products and users. A product's price, or a user's name, is its version,
 * and the start of an id says what is done to it.
 */
final class CatalogClients {
  /** Never written, so every pod can always serve them and has little reason to load them. */
  static final int STEADY = 20;

  private static final int HOT = 4;
  private static final int IN_SQL = 30;
  private static final int USERS = 4;
  private static final int PASSING = 4;
  private static final int WRITES_PER_NEW_ID = 5;
  private static final ExecutorService SQL = Executors.newCachedThreadPool();

  final Versions versions = new Versions();

  private final Rig rig;
  private final Random random;
  private final String suffix = Rig.newId("");
  private final AtomicLong lastVersion = new AtomicLong();
  private final AtomicLong passingWrites = new AtomicLong();
  private final Semaphore sqlTurn = new Semaphore(1, true);
  private volatile Traffic traffic;

  CatalogClients(Rig rig, Random random) {
    this.rig = rig;
    this.random = random;
    ids("steady", STEADY).forEach(this::create);
    for (String product : ids("hot", HOT)) {
      create(product);
      rig.stock(product, 1);
      Rig.persist(
          rig.http(0)
              .put("/v1/deals/candidates/" + product, JsonObject.of("price", 1))
              .as(Tokens.ADMIN));
    }
  }

  /** The operations of one round, after each pod has read what it will be expected to know. */
  List<Operation> mix(Traffic round) {
    traffic = round;
    for (int pod = 0; pod < Rig.PODS; pod++) {
      for (String product : ids("steady", STEADY)) {
        Rig.persist(rig.get(pod, product));
        Rig.persist(rig.get(pod, product));
      }
    }
    return List.of(
        new Operation(40, pod -> read(pod, any("steady", STEADY))),
        new Operation(36, pod -> read(pod, any("hot", HOT))),
        new Operation(24, pod -> read(pod, any("sql", IN_SQL))),
        new Operation(12, pod -> read(pod, any("user", USERS))),
        new Operation(12, pod -> read(pod, passing(passingWrites.get()))),
        new Operation(12, pod -> read(pod, any("ghost", Integer.MAX_VALUE))),
        new Operation(6, this::readSeveral),
        new Operation(4, this::readDeals),
        new Operation(4, pod -> write(pod, any("hot", HOT), false)),
        new Operation(2, pod -> write(pod, any("user", USERS), random.nextInt(20) == 0)),
        new Operation(
            2, pod -> write(pod, passing(passingWrites.incrementAndGet()), random.nextBoolean())),
        new Operation(2, pod -> writeInSql(any("sql", IN_SQL), random.nextInt(10) == 0)));
  }

  /** Records a restore, which no client may reach MySQL during, as a write to every key. */
  void recordRestore(Runnable restore) {
    sqlTurn.acquireUninterruptibly();
    try {
      long began = System.nanoTime();
      restore.run();
      Map<String, Long> restored = new HashMap<>();
      rig.database()
          .rows("SELECT id, price FROM products UNION ALL SELECT id, name FROM users")
          .forEach(row -> restored.put(row.get(0), Long.parseLong(row.get(1))));
      long ended = System.nanoTime();
      versions
          .keys()
          .forEach(
              id -> versions.add(Write.inSql(id, restored.getOrDefault(id, ABSENT), began, ended)));
    } finally {
      sqlTurn.release();
    }
  }

  /** Empties the products, and refills them at once with all but those that only SQL writes. */
  void truncate() {
    sqlTurn.acquireUninterruptibly();
    try {
      for (String id : ids("sql", IN_SQL)) {
        create(id);
        IntStream.range(0, Rig.PODS).forEach(pod -> rig.get(pod, id).send());
      }
      long began = System.nanoTime();
      rig.database()
          .execute(
              """
        LOCK TABLES products WRITE;
        CREATE TEMPORARY TABLE kept SELECT * FROM products WHERE id NOT LIKE 'sql%';
        TRUNCATE products;
        INSERT INTO products SELECT * FROM kept""");
      long ended = System.nanoTime();
      ids("sql", IN_SQL).forEach(id -> versions.add(Write.inSql(id, ABSENT, began, ended)));
    } finally {
      sqlTurn.release();
    }
  }

  private void create(String product) {
    long began = System.nanoTime();
    long version = lastVersion.incrementAndGet();
    versions.add(
        Write.acknowledged(
            product, version, began, Rig.persist(rig.put(0, product, version)).ended()));
  }

  private CompletableFuture<?> read(int pod, String id) {
    boolean user = id.startsWith("user");
    Http.Call call =
        user ? rig.http(pod).get("/v1/users/" + id).as(Tokens.CHECKOUT) : rig.get(pod, id);
    return traffic
        .send(pod, id.startsWith("steady") ? Request.KNOWN_READ : Request.READ, call, 200, 404)
        .thenAccept(
            reply -> {
              if (reply.status() == 404) {
                saw(id, ABSENT, pod, reply);
              } else if (reply.succeeded()) {
                saw(
                    id,
                    Long.parseLong(reply.json().getString(user ? "name" : "price")),
                    pod,
                    reply);
              }
            });
  }

  private CompletableFuture<?> readSeveral(int pod) {
    List<String> ids = List.of(any("hot", HOT), any("sql", IN_SQL), passing(passingWrites.get()));
    return readPage(pod, "/v1/products?id=" + String.join("&id=", ids), item -> item)
        .thenAccept(
            reply -> {
              if (reply.succeeded()) {
                reply
                    .json()
                    .getJsonArray("missing")
                    .forEach(id -> saw((String) id, ABSENT, pod, reply));
              }
            });
  }

  private CompletableFuture<?> readDeals(int pod) {
    return readPage(pod, "/v1/deals", item -> item.getJsonObject("product"));
  }

  private CompletableFuture<Reply> readPage(
      int pod, String path, Function<JsonObject, JsonObject> productOfItem) {
    return traffic
        .send(pod, Request.READ, rig.http(pod).get(path), 200)
        .thenApply(
            reply -> {
              if (reply.succeeded()) {
                reply.json().getJsonArray("items").stream()
                    .map(item -> productOfItem.apply((JsonObject) item))
                    .filter(product -> product.getString("id").endsWith(suffix))
                    .forEach(
                        product ->
                            saw(product.getString("id"), product.getLong("price"), pod, reply));
              }
              return reply;
            });
  }

  private void saw(String id, long version, int pod, Reply reply) {
    versions.add(
        new Read(
            id,
            version,
            Service.isStale(reply),
            reply.began(),
            reply.ended(),
            Traffic.source(pod, reply)));
  }

  /** Both pods are read the moment a write is acknowledged, when an old answer is most likely. */
  private CompletableFuture<?> write(int pod, String id, boolean delete) {
    long version = delete ? ABSENT : lastVersion.incrementAndGet();
    int[] statuses = delete ? new int[] {204, 404} : new int[] {200, 201};
    return traffic
        .send(pod, Request.WRITE, writeCall(pod, id, version), statuses)
        .thenCompose(
            reply -> {
              if (!reply.succeeded() && reply.status() != 404) {
                versions.add(Write.inDoubt(id, version, reply.began()));
                return completedFuture(null);
              }
              versions.add(Write.acknowledged(id, version, reply.began(), reply.ended()));
              return allOf(read(traffic.route(pod + 1), id), read(traffic.route(pod), id));
            });
  }

  private Http.Call writeCall(int pod, String id, long version) {
    String path = (id.startsWith("user") ? "/v1/users/" : "/v1/products/") + id;
    if (version == ABSENT) {
      return rig.http(pod).delete(path).as(Tokens.ADMIN);
    }
    return id.startsWith("user")
        ? rig.http(pod)
            .put(path, JsonObject.of("name", "" + version, "email", id + "@example.com"))
            .as(Tokens.ADMIN)
        : rig.put(pod, id, version);
  }

  /** The transaction stays open a while, so that later changes commit before it does. */
  private CompletableFuture<?> writeInSql(String id, boolean delete) {
    if (sqlTurn.hasQueuedThreads() || !sqlTurn.tryAcquire()) {
      return completedFuture(null);
    }
    long version = delete ? ABSENT : lastVersion.incrementAndGet();
    String change =
        delete
            ? "DELETE FROM products WHERE id = '%s'".formatted(id)
            : """
              INSERT INTO products (id, name, price, currency) VALUES ('%1$s', '%1$s', %2$d, 'GBP')
                ON DUPLICATE KEY UPDATE price = %2$d"""
                .formatted(id, version);
    String transaction =
        "BEGIN; %s; DO SLEEP(%d / 1000); COMMIT".formatted(change, random.nextInt(50));
    long began = System.nanoTime();
    return CompletableFuture.runAsync(() -> rig.database().execute(transaction), SQL)
        .handle(
            (done, failure) -> {
              versions.add(
                  failure == null
                      ? Write.inSql(id, version, began, System.nanoTime())
                      : Write.inDoubt(id, version, began));
              sqlTurn.release();
              return null;
            });
  }

  /** Ids that are created and deleted a few times and then give way to ones that no filter has. */
  private String passing(long writes) {
    return id("passing", writes / WRITES_PER_NEW_ID + random.nextInt(PASSING));
  }

  private String any(String kind, int count) {
    return id(kind, random.nextInt(count));
  }

  private List<String> ids(String kind, int count) {
    return IntStream.range(0, count).mapToObj(number -> id(kind, number)).toList();
  }

  private String id(String kind, long number) {
    return kind + number + suffix;
  }
}
