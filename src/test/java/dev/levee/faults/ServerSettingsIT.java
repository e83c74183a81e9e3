package dev.levee.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Http;
import dev.levee.stack.MySqlServer;
import dev.levee.stack.Pod;
import dev.levee.stack.Proxy;
import dev.levee.stack.Stack;
import dev.levee.stack.Tokens;
import dev.levee.stack.Unchecked;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A MySQL whose settings are not the defaults, or that is not the primary for a moment. */
class ServerSettingsIT {
  private static final String MUG = "/v1/products/mug";

  @AutoClose private final MySqlServer mysql = new MySqlServer();
  @AutoClose private final Stack shop = new Stack(mysql);

  @Test
  void leveeSetsWhatItReliesOn() {
    shop.database()
        .execute(
            """
        SET GLOBAL init_connect = 'SET NAMES latin1', GLOBAL sql_safe_updates = 1, GLOBAL sql_select_limit = 1,
          GLOBAL max_join_size = 1, GLOBAL autocommit = 0, GLOBAL completion_type = 'RELEASE', GLOBAL lc_messages = 'de_DE',
          GLOBAL default_storage_engine = MyISAM, GLOBAL sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES',
          GLOBAL transaction_isolation = 'SERIALIZABLE'""");
    shop.startPods(2);
    String name = "灯 \\ Ünï";
    JsonObject user = JsonObject.of("name", name, "email", "ann@example.com");

    Rig.persist(shop.a().http().put(MUG, Rig.product(name, 1)).as(Tokens.ADMIN));
    Rig.persist(shop.a().http().put("/v1/products/%C3%A9", Rig.product(name, 2)).as(Tokens.ADMIN));
    Rig.persist(shop.a().http().put("/v1/users/ann", user).as(Tokens.ADMIN));

    JsonArray listed =
        Rig.persist(shop.b().http().get("/v1/products")).json().getJsonArray("items");
    assertThat(listed)
        .containsExactly(
            Rig.product(name, 1).put("id", "mug"), Rig.product(name, 2).put("id", "é"));
    shop.b().http().put("/v1/users/bob", user).as(Tokens.ADMIN).send().expect(409);
    await().until(() -> shop.b().http().get(MUG).send().cacheStatus().endsWith("detail=local"));
  }

  @Test
  void whatItCannotWorkWithIsNamedAtStartUp() {
    assertRefusal("binlog_format = 'STATEMENT'", "binlog_format=STATEMENT");
    assertRefusal(
        "binlog_format = 'ROW', GLOBAL max_allowed_packet = 1048576", "max_allowed_packet");
  }

  @Test
  void writesComeBackAfterTheAddressHasLedToAReader() {
    try (MySqlServer reader = new MySqlServer();
        Proxy address = new Proxy(mysql.port())) {
      shop.with(shop.database().settings(address.port())).startPods(1);
      Http.Call write = shop.a().http().put(MUG, Rig.product("Mug", 1)).as(Tokens.ADMIN);
      Rig.persist(write);
      shop.database().copyTo(reader);
      reader.restartWith("--innodb-read-only");

      address.redirect(reader.port());
      address.cut();
      for (int attempt = 0; attempt < 5; attempt++) {
        Unchecked.sleep(Duration.ofMillis(100));
        write.send().expect(503);
      }
      address.redirect(mysql.port());

      await().atMost(Duration.ofSeconds(10)).until(() -> write.send().succeeded());
    }
  }

  @Test
  void aFrozenServerCollectsNoAbandonedHandshakes() {
    try (Proxy address = new Proxy(mysql.port())) {
      shop.with(shop.database().settings(address.port())).startPods(1);

      mysql.freeze();
      address.cut();
      Unchecked.sleep(Duration.ofSeconds(1));
      Set<Object> handshakes = address.connections();

      assertThat(handshakes).isNotEmpty();
      await()
          .atMost(Duration.ofSeconds(10))
          .until(() -> Collections.disjoint(handshakes, address.connections()));
    } finally {
      mysql.thaw();
    }
  }

  private void assertRefusal(String setting, String cause) {
    shop.database().execute("SET GLOBAL " + setting);
    Pod pod = shop.addPod(Map.of());
    pod.launch();
    await().atMost(Duration.ofMinutes(2)).until(() -> !pod.isAlive() || pod.isReady());

    assertThat(pod.log()).contains("Levee cannot start: ", cause);
  }
}
