package dev.levee.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.HostsFile;
import dev.levee.stack.Load;
import dev.levee.stack.Pod;
import dev.levee.stack.Proxy;
import dev.levee.stack.Reply;
import dev.levee.stack.Stack;
import dev.levee.stack.Tokens;
import java.time.Duration;
import java.util.Map;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

@DisabledIfSystemProperty(
    named = "levee.app",
    matches = ".*(?<!\\.jar)",
    disabledReason = "Only a JVM can be given a name server of the test's own")
class NameServerIT {
  private static final String MUG = "/v1/products/mug";

  private final HostsFile names = new HostsFile();
  @AutoClose private final Stack shop = new Stack().with(names.settings());
  @AutoClose private final Proxy toMySql = new Proxy(shop.database().server().port());
  @AutoClose private final Proxy toRedis = new Proxy(shop.redis().port());

  @Test
  void whileItStallsHitsGoOnAndConnectionsAreMadeToTheLastAddress() {
    names.answer("mysql.test", "redis.test");
    Pod pod = start("mysql.test", "redis.test");
    Rig.persist(pod.http().put(MUG, Rig.product("Mug", 1)).as(Tokens.ADMIN));
    soon().until(() -> answersFromMemory(pod));

    names.stall();
    toMySql.cut();
    toRedis.cut();

    // For longer than a lease, so the pod must have connected again.
    soon().during(Duration.ofMillis(600)).until(() -> answersFromMemory(pod) && usesRedis(pod));
    Rig.persist(pod.http().put(MUG, Rig.product("Mug", 2)).as(Tokens.ADMIN));
    assertThat(Rig.persist(pod.http().get(MUG)).json().getLong("price")).isEqualTo(2);
    assertThat(pod.log())
        .contains(
            "mysql.test: the name server does not answer",
            "redis.test: the name server does not answer")
        .doesNotContain("has been blocked");
  }

  @Test
  void namesMayHaveUnderscoresAndThatOfRedisMayAppearLate() {
    names.answer("shop_mysql_1");
    Pod pod = start("shop_mysql_1", "shop_redis_1");
    Rig.persist(pod.http().put(MUG, Rig.product("Mug", 1)).as(Tokens.ADMIN));
    soon().until(() -> pod.status().getJsonObject("redis").encode().contains("gives no address"));

    names.answer("shop_mysql_1", "shop_redis_1");

    soon().until(() -> usesRedis(pod));
  }

  private Pod start(String mysql, String redis) {
    Pod pod =
        shop.addPod(
            Map.of(
                "LEVEE_MYSQL_URL",
                "mysql://%s:%d/%s".formatted(mysql, toMySql.port(), shop.database().name()),
                "LEVEE_REDIS_URL",
                "redis://%s:%d".formatted(redis, toRedis.port())));
    pod.start();
    return pod;
  }

  /** On enough connections to meet every event loop. */
  private static boolean answersFromMemory(Pod pod) {
    return Load.replies(32, 32, n -> pod.http().get(MUG)).stream()
        .map(Reply::cacheStatus)
        .allMatch(tier -> tier.endsWith("detail=local"));
  }

  private static boolean usesRedis(Pod pod) {
    return pod.status().getJsonObject("redis").getBoolean("up");
  }

  private static ConditionFactory soon() {
    return await().atMost(Duration.ofSeconds(20));
  }
}
