package dev.levee.operations;

import static dev.levee.stack.Tokens.ADMIN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Pod;
import dev.levee.stack.RedisServer;
import dev.levee.stack.Reply;
import dev.levee.stack.Stack;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What docs/operations.md tells an operator to do. */
class ProceduresIT {
  private static final String MUG = "/v1/products/mug";

  @Test
  void aPodOfTheReleaseBeforeStartsOnTheNewerSchema() {
    try (Stack shop = new Stack().startPods(1)) {
      shop.database()
          .execute(
              """
              ALTER TABLE products ADD COLUMN colour VARCHAR(20) NOT NULL DEFAULT '';
              INSERT INTO flyway_schema_history
                (installed_rank, version, description, type, script, checksum, installed_by, execution_time, success)
                VALUES (9999, '9999', 'colour', 'SQL', 'V9999__colour.sql', 1, 'next release', 1, TRUE)
              """);

      shop.startPods(1);

      setPrice(shop.b(), 7).expect(201);
      assertThat(price(shop.a())).isEqualTo(7);
    }
  }

  @Test
  void aBackupComesBackInAnEmptyDatabaseWhateverRedisStillHolds() {
    try (Stack shop = new Stack().startPods(1)) {
      setPrice(shop.a(), 1).expect(201);
      Path backup =
          shop.database().dump("--skip-triggers", "--no-tablespaces", "--set-gtid-purged=OFF");
      setPrice(shop.a(), 2).expect(200);
      assertThat(price(shop.a())).isEqualTo(2);
      await().until(() -> !shop.redis().keys("*product:mug}").isEmpty());

      shop.a().stop();
      shop.database()
          .execute("DROP DATABASE %1$s; CREATE DATABASE %1$s".formatted(shop.database().name()));
      shop.database().restore(backup);
      shop.startPods(1);

      assertThat(price(shop.b())).isEqualTo(1);
      shop.database().execute("UPDATE products SET price = 3");
      await().until(() -> price(shop.b()) == 3);
    }
  }

  @Test
  void aRedisUserConfinedToLeveesKeysIsRefusedNothing() {
    String rule = "~levee:* &levee:* +@all -@dangerous";
    try (RedisServer redis = new RedisServer("user levee on >trial " + rule);
        Stack shop = new Stack()) {
      shop.with(Map.of("LEVEE_REDIS_URL", "redis://levee:trial@127.0.0.1:" + redis.port()))
          .startPods(2);
      setPrice(shop.a(), 1).expect(201);

      await().until(() -> price(shop.b()) == 1 && !redis.keys("*hot:product*").isEmpty());
      shop.a().http().get("/v1/deals").send().expect(200);
      shop.a().http().delete(MUG).as(ADMIN).send().expect(204);

      assertThat(redis.call("INFO", "everything"))
          .contains("acl_access_denied_auth:0", "acl_access_denied_cmd:0")
          .contains("acl_access_denied_key:0", "acl_access_denied_channel:0");
    }
  }

  private static Reply setPrice(Pod pod, int price) {
    JsonObject mug = JsonObject.of("name", "Mug", "price", price, "currency", "GBP");
    return pod.http().put(MUG, mug).as(ADMIN).send();
  }

  private static int price(Pod pod) {
    return pod.http().get(MUG).send().expect(200).json().getInteger("price");
  }
}
