package dev.levee.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Database;
import dev.levee.stack.Machine;
import dev.levee.stack.MySqlServer;
import dev.levee.stack.Pod;
import dev.levee.stack.RedisServer;
import dev.levee.stack.Tokens;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A pod that cannot start says why, and what to do, in one line. */
class StartUpIT {
  private static final String SECRET = "hunter-2-secret";

  private static MySqlServer mysql;
  private static RedisServer redis;

  @BeforeAll
  static void startServers() {
    mysql = new MySqlServer();
    redis = new RedisServer();
  }

  @AfterAll
  static void stopServers() {
    mysql.close();
    redis.close();
  }

  /** SettingsTest has every setting. */
  @Test
  void aWrongSettingOrKey() {
    Database database = mysql.newDatabase();
    Pod url = launch(database, Map.of("LEVEE_REDIS_URL", "tcp://:" + SECRET + "@127.0.0.1"));
    Pod key = launch(database, Map.of("MP_JWT_VERIFY_PUBLICKEY_LOCATION", "pom.xml"));
    assertRefusal(url, "LEVEE_REDIS_URL is not valid", "redis://host:6379");
    assertRefusal(key, "MP_JWT_VERIFY_PUBLICKEY_LOCATION", "PEM file or a JWKS URL");
  }

  @Test
  void anUnreachableServerOrAWrongPassword() {
    Database database = mysql.newDatabase();
    int silent = Machine.freePort();
    Pod unreachable = launch(database, database.settings(silent));
    Pod refused = launch(database, Map.of("LEVEE_MYSQL_PASSWORD", SECRET));
    assertRefusal(unreachable, ":" + silent, "Connection refused", "is running at LEVEE_MYSQL_URL");
    assertRefusal(refused, "Access denied", "LEVEE_MYSQL_PASSWORD");
  }

  @Test
  void aMissingPrivilege() {
    Pod noTables = without("CREATE");
    Pod noTriggers = without("TRIGGER");
    assertRefusal(noTables, "CREATE command denied", "grant the account");
    assertRefusal(noTriggers, "TRIGGER command denied", "grant the account");
  }

  @Test
  void aServerThatDoesNotTrustTriggers() {
    Database database = mysql.newDatabase();
    database.execute("SET GLOBAL log_bin_trust_function_creators = 0");
    try {
      assertRefusal(
          launch(database, Map.of()), "binary logging", "Set log_bin_trust_function_creators=1");
    } finally {
      database.execute("SET GLOBAL log_bin_trust_function_creators = 1");
    }
  }

  private static Pod without(String privilege) {
    Database database = mysql.newDatabase();
    database.execute("REVOKE %s ON %2$s.* FROM %2$s".formatted(privilege, database.name()));
    return launch(database, Map.of());
  }

  private static Pod launch(Database database, Map<String, String> own) {
    Map<String, String> settings = new HashMap<>(Tokens.settings());
    settings.putAll(database.settings(mysql.port()));
    settings.putAll(RedisServer.settings(redis.port()));
    settings.putAll(own);
    Pod pod = new Pod(settings);
    pod.launch();
    return pod;
  }

  private static void assertRefusal(Pod pod, String... causeAndRemedy) {
    try (pod) {
      await().atMost(Duration.ofMinutes(2)).until(() -> !pod.isAlive() || pod.isReady());
      assertThat(pod.isAlive()).as("it started").isFalse();
      assertThat(pod.awaitExit()).isOne();
      // A recent JVM has warnings of its own.
      assertThat(pod.log().lines().filter(line -> !line.startsWith("WARNING: ")))
          .singleElement()
          .asString()
          .contains("Levee cannot start: ")
          .contains(causeAndRemedy)
          .doesNotContain(SECRET, Database.PASSWORD);
    }
  }
}
