package dev.levee.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Named.named;

import dev.levee.stack.Authority;
import dev.levee.stack.Authority.Identity;
import dev.levee.stack.Database;
import dev.levee.stack.Machine;
import dev.levee.stack.MySqlServer;
import dev.levee.stack.Pod;
import dev.levee.stack.Proxy;
import dev.levee.stack.RedisServer;
import dev.levee.stack.Reply;
import dev.levee.stack.Stack;
import dev.levee.stack.Tokens;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * One pod reaches both servers as {@code localhost}, and they change their certificates under it.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TlsIT {
  private static final String REDIS_PASSWORD = "redis-test-password";

  private final Authority authority = new Authority();
  private final Identity genuine = authority.issue("localhost");
  private final Identity misnamed = authority.issue("other.invalid");
  private final int redisPort = Machine.freePort();
  private final RedisServer redis =
      new RedisServer(
          "tls-port " + redisPort,
          "tls-cert-file " + genuine.certificate(),
          "tls-key-file " + genuine.key(),
          "tls-auth-clients no",
          "requirepass another-password",
          "user levee on ~* &* +@all");
  private final MySqlServer mysql = new MySqlServer();
  private final Proxy toMySql = new Proxy(mysql.port());
  private final Stack stack = new Stack(mysql);
  private final Database database = stack.database();
  private final Pod pod =
      stack
          .with("LEVEE_MYSQL_URL", "mysql://localhost:" + toMySql.port() + "/" + database.name())
          .with("LEVEE_MYSQL_TLS", "true")
          .with("LEVEE_MYSQL_CA", authority.certificate())
          .with("LEVEE_REDIS_URL", "rediss://levee:" + REDIS_PASSWORD + "@localhost:" + redisPort)
          .with("LEVEE_REDIS_CA", authority.certificate())
          .addPod(Map.of());

  @BeforeEach
  void connect() {
    database.execute("ALTER USER " + database.name() + " REQUIRE SSL");
    redis.call("ACL", "SETUSER", "levee", "resetpass", ">" + REDIS_PASSWORD);
    mysqlPresents(genuine);
    redisPresents(genuine);
    pod.start();
    await().atMost(Duration.ofSeconds(30)).until(() -> usesRedis() && write().succeeded());
  }

  @AfterAll
  void stop() {
    stack.close();
    toMySql.close();
    redis.close();
    mysql.close();
  }

  List<Named<Identity>> impostors() {
    return List.of(
        named("another name", misnamed),
        named("another authority", new Authority().issue("localhost")));
  }

  @Test
  void servesOverTlsWithPasswords() {
    Rig.persist(pod.http().get("/v1/products/mug"));

    await().until(() -> redis.keys("*{product:mug}").size() == 1);
  }

  @ParameterizedTest
  @MethodSource("impostors")
  void refusesServersWithTheWrongCertificate(Identity impostor) {
    mysqlPresents(impostor);
    redisPresents(impostor);

    staysTrue(() -> !usesRedis() && write().status() == 503);
  }

  @Test
  void doesNotMigrateAMySqlWithTheWrongName() {
    mysqlPresents(misnamed);
    Pod late = stack.addPod(Map.of());

    late.launch();

    await().atMost(Duration.ofSeconds(60)).until(() -> !late.isAlive());
    assertThat(late.awaitExit()).isNotZero();
    assertThat(late.log()).contains("other.invalid", "LEVEE_MYSQL_CA");
  }

  @Test
  void goesOnWithoutARedisThatRefusesThePasswordAndLogsNoSecret() {
    redis.call("ACL", "SETUSER", "levee", "resetpass", ">changed");
    redisPresents(genuine);

    await().until(() -> !usesRedis());
    staysTrue(() -> !usesRedis() && write().succeeded());
    assertThat(pod.log())
        .contains("LEVEE_REDIS_")
        .doesNotContain(REDIS_PASSWORD, Database.PASSWORD);
  }

  /** For long enough that the pod has tried to connect again. */
  private static void staysTrue(Callable<Boolean> condition) {
    await().during(Duration.ofMillis(1500)).until(condition);
  }

  private void mysqlPresents(Identity identity) {
    database.execute(
        "SET GLOBAL ssl_ca = ?, GLOBAL ssl_cert = ?, GLOBAL ssl_key = ?",
        identity.issuer(),
        identity.certificate(),
        identity.key());
    database.execute("ALTER INSTANCE RELOAD TLS");
    toMySql.cut();
  }

  private void redisPresents(Identity identity) {
    assertThat(
            redis.call(
                "CONFIG",
                "SET",
                "tls-cert-file",
                identity.certificate(),
                "tls-key-file",
                identity.key()))
        .isEqualTo("OK");
    redis.call("CLIENT", "KILL", "USER", "levee");
  }

  private boolean usesRedis() {
    return pod.status().getJsonObject("redis").getBoolean("up");
  }

  private Reply write() {
    return pod.http()
        .put("/v1/products/mug", Rig.product("Mug", System.nanoTime() & 0xFFFFFF))
        .as(Tokens.ADMIN)
        .send();
  }
}
