package dev.levee.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Machine;
import dev.levee.stack.Pod;
import dev.levee.stack.RedisServer;
import dev.levee.stack.Scrape;
import dev.levee.stack.Stack;
import dev.levee.stack.Tokens;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** One endpoint with a cluster behind it, as serverless Redis has: here, a cluster of one node. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RedisEndpointIT {
  private static final String PASSWORD = "one+two=";

  private final RedisServer redis =
      new RedisServer(
          "cluster-enabled yes",
          "cluster-port " + Machine.freePort(),
          "user levee on >%s ~* &* +@all".formatted(PASSWORD));
  private final Stack shop = new Stack();
  private final Pod pod = shop.addPod(RedisServer.settings(redis.port()));

  @BeforeAll
  void start() {
    redis.call("CLUSTER", "ADDSLOTSRANGE", "0", "16383");
    pod.start();
    soon().until(() -> redis.call("CLUSTER", "INFO").contains("cluster_state:ok"));
  }

  @AfterAll
  void stop() {
    shop.close();
    redis.close();
  }

  @Test
  void keysOfManySlotsAreStoredAndSweptAway() {
    List<String> ids = IntStream.range(0, 20).mapToObj(n -> "spread-" + n).toList();
    ids.forEach(this::create);

    // A pod stores nothing while it is without its lease.
    soon()
        .until(
            () -> {
              Rig.persist(pod.http().get("/v1/products?id=" + String.join("&id=", ids)));
              return redis.keys("*{product:spread-*}").size() == ids.size();
            });

    shop.database().execute("UPDATE products SET price = 2 WHERE id LIKE 'spread-%'");
    soon().until(() -> redis.keys("*{product:spread-*}").isEmpty());
    assertThat(redis.call("INFO", "errorstats")).contains("CROSSSLOT");
  }

  @Test
  void anErrorReplyShowsInTheStatusWithoutItsKey() {
    create("private-name");
    redis.call("ACL", "SETUSER", "default", "resetkeys");
    try {
      Rig.persist(pod.http().get("/v1/products/private-name"));

      soon().until(() -> status(pod).getString("problem", "").contains("NOPERM"));
      assertThat(status(pod).getBoolean("up")).isTrue();
      assertThat(status(pod).getLong("errors")).isPositive();
      assertThat(Scrape.of(pod).sum("levee_redis_errors_total")).isPositive();
      assertThat(status(pod).encode() + pod.log()).doesNotContain("private-name");
    } finally {
      redis.call("ACL", "SETUSER", "default", "allkeys");
    }
  }

  @Test
  void aPlusSignInThePasswordIsAPlusSignAndAWrongPasswordIsNamed() {
    String url = "redis://levee:%s@%s:%d".formatted(PASSWORD, Machine.LOOPBACK, redis.port());
    Pod other = shop.addPod(Map.of("LEVEE_REDIS_URL", url));
    other.start();
    soon().until(() -> status(other).getBoolean("up"));

    redis.call("ACL", "SETUSER", "levee", "resetpass", ">changed");
    redis.call("CLIENT", "KILL", "USER", "levee");

    soon().until(() -> status(other).getString("problem", "").contains("WRONGPASS"));
    assertThat(status(other).encode() + other.log()).doesNotContain("one+two", "one%2Btwo");
    other.stop();
  }

  private void create(String id) {
    Rig.persist(pod.http().put("/v1/products/" + id, Rig.product(id, 1)).as(Tokens.ADMIN));
  }

  private static JsonObject status(Pod pod) {
    return pod.status().getJsonObject("redis");
  }

  private static ConditionFactory soon() {
    return await().atMost(Duration.ofSeconds(20));
  }
}
