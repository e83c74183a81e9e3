package dev.levee.acceptance;

import static dev.levee.acceptance.Acceptance.refused;
import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.dealIds;
import static dev.levee.acceptance.Bodies.dealLine;
import static dev.levee.acceptance.Bodies.json;
import static dev.levee.acceptance.Bodies.line;
import static dev.levee.acceptance.Bodies.objects;
import static dev.levee.acceptance.Bodies.offer;
import static dev.levee.acceptance.Bodies.product;
import static dev.levee.acceptance.Bodies.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Database;
import dev.levee.stack.Pod;
import dev.levee.stack.Reply;
import dev.levee.stack.Stack;
import dev.levee.stack.Unchecked;
import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** A shop that release 0.1.0 has filled is whole after the upgrade, and that release stays out. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class UpgradeIT {
  private static final String RELEASE = "99fafc8";
  private static final String TWIN = "MUG\u00a0";
  private static final String BAD_TEXT = "colour: \"teal\"\nsize: 1";

  @AutoClose private final Stack shop = new Stack().with("LEVEE_DEALS_SLOT", "30d");
  private final Database database = shop.database();

  /** What the release answered, by path. */
  private final Map<String, Reply> answers = new LinkedHashMap<>();

  private final Map<String, String> reservations = new HashMap<>();
  private Client release;
  private Client a;
  private Client b;
  private Instant slot;
  private String prematureLog;
  private long versionsMeanwhile;

  @BeforeAll
  void fillAndUpgrade() {
    release = new Client(shop.addPod(Map.of()).ofRelease(RELEASE));
    release.pod().start();
    fillTheCatalog();
    sell();
    writeWhatOnlyTheReleaseAllows();
    noteAnswers();

    Pod premature = shop.addPod(Map.of());
    premature.launch();
    await().atMost(Duration.ofMinutes(2)).until(() -> !premature.isAlive() || premature.isReady());
    premature.kill();
    prematureLog = premature.log();
    versionsMeanwhile = database.number("SELECT COUNT(*) FROM flyway_schema_history");

    // Paused, and not stopped as it should be: it wakes up on the new schema.
    release.pod().freeze();
    database.execute("UPDATE members SET seen = seen - INTERVAL 1 MINUTE");
    shop.startPods(1);
    // As if that pod had been killed at the end of each migration, so that the next runs them
    // again.
    database.execute("DELETE FROM flyway_schema_history WHERE installed_rank > 2");
    shop.pod(2).kill();
    database.execute("DELETE FROM members");
    shop.startPods(2);
    a = new Client(shop.pod(3));
    b = new Client(shop.pod(4));
    release.pod().thaw();
  }

  private void fillTheCatalog() {
    String folder = System.getenv("LEVEE_SHOP_DATA");
    if (folder != null) {
      release
          .importText(
              "products", Unchecked.get(() -> Files.readString(Path.of(folder, "catalog.ndjson"))))
          .send()
          .expect(200);
    }
    for (String id :
        List.of("lamp", "deal", "dearer", "wiped", "old deal", "bad", "spread", TWIN)) {
      release
          .putProduct(id, product(100).put("attributes", json("{'z':1.10,'a':[]}")))
          .send()
          .expect(201);
      release.setOnHand(id, 10);
    }
    release.importAll(
        "users", Stream.of("ann", "bob", "bad").map(id -> user().put("id", id)).toList());
  }

  private void sell() {
    slot = release.read("/v1/deals").getInstant("startsAt");
    release
        .putSlot(
            slot,
            List.of(
                offer("deal", 60).put("quantity", 5).put("perUserLimit", 2),
                offer("dearer", 500),
                offer("old deal", 1).put("perUserLimit", 1)))
        .send()
        .expect(200, 201);
    release.admin("PUT", "/v1/deals/candidates/lamp", offer("lamp", 70)).send().expect(201);
    for (String steps : List.of("", "confirm", "confirm fulfill", "cancel", "expire")) {
      JsonObject cart =
          cart(line("lamp", 1))
              .put("userId", "ann")
              .put("holdSeconds", steps.equals("expire") ? 1 : 3600);
      String id = release.hold("key " + steps + ".", cart);
      reservations.put(steps, id);
      Stream.of(steps.split(" "))
          .filter(step -> step.matches("confirm|fulfill|cancel"))
          .forEach(step -> release.advance(id, step).send().expect(200));
    }
    reservations.put("deal", release.hold(cart(dealLine("deal", 2)).put("userId", "bob")));
    reservations.put(
        "lapsed deal",
        release.hold(cart(dealLine("old deal", 1)).put("userId", "ann").put("holdSeconds", 1)));
    List.of("expire", "lapsed deal").forEach(name -> release.awaitExpiry(reservations.get(name)));
    release.hold(cart(dealLine("old deal", 1)).put("userId", "ann"));
    release.hold(cart(line("wiped", 10)));
    release.adjust("spread", "delivery", 5).send().expect(200);
  }

  private void writeWhatOnlyTheReleaseAllows() {
    database.execute(
        "UPDATE products SET attributes = ?, currency = 'xxx' WHERE id = 'bad'; UPDATE users SET attributes = '' WHERE id = 'bad'",
        BAD_TEXT);
    database.execute("UPDATE products SET attributes = '{\\n\"a\": 1\\n}' WHERE id = 'spread'");
    database.execute("REPLACE INTO inventory (product_id, on_hand) VALUES ('wiped', 10)");
    // As its purge would, eight days into the slot.
    database.execute("DELETE FROM deal_purchases WHERE units = 1");
    Unchecked.sleep(Duration.ofSeconds(1));
  }

  private void noteAnswers() {
    Stream.of(
            Stream.of(
                "/v1/export/inventory",
                "/v1/reservations?userId=ann",
                "/v1/users/ann",
                "/v1/users/bob",
                "/v1/inventory/lamp/counts",
                "/v1/inventory/deal/counts"),
            reservations.values().stream().map(id -> "/v1/reservations/" + id),
            database.column("SELECT id FROM products WHERE id NOT IN ('bad', 'spread')").stream()
                .map(id -> "/v1/products/" + Client.escape(id)))
        .flatMap(paths -> paths)
        .forEach(path -> answers.put(path, release.admin("GET", path).send().expect(200)));
  }

  @Test
  @Order(1)
  void everyAnswerIsAsItWas() {
    answers.forEach(
        (path, before) -> {
          Reply after = b.admin("GET", path).send().expect(200);
          assertThat(after.text()).as(path).isEqualTo(before.text());
          assertThat(after.header("ETag")).as(path).isEqualTo(before.header("ETag"));
        });
    assertThat(b.read("/v1/deals/candidates/lamp"))
        .isEqualTo(offer("lamp", 70).put("currency", "GBP"));
  }

  @Test
  void reservationsAndKeysGoOnFromWhereTheyWere() {
    assertThat(b.hold("key .", cart(line("lamp", 1)).put("userId", "ann").put("holdSeconds", 3600)))
        .isEqualTo(reservations.get(""));
    assertThat(b.adjust("spread", "delivery", 5).send().expect(200).json().getInteger("onHand"))
        .isEqualTo(15);

    a.advance(reservations.get(""), "cancel").send().expect(200);
    a.advance(reservations.get("confirm"), "fulfill").send().expect(200);
    a.advance(reservations.get("expire"), "confirm").send().expect(200);

    b.assertCounts("lamp", 8, 1);
  }

  @Test
  void theRunningDealKeepsItsSalesAndLimits() {
    JsonObject page = b.read("/v1/deals");
    assertThat(page.getInstant("startsAt")).isEqualTo(slot);
    assertThat(dealIds(page)).containsExactly("deal", "old deal");
    assertThat(objects(page, "items").get(0).getInteger("remaining")).isEqualTo(3);
    refused(a.reserve(cart(dealLine("deal", 1)).put("userId", "bob")), 409, "deal-limit");
    refused(a.reserve(cart(dealLine("dearer", 1))), 409, "deal-over");
    refused(a.advance(reservations.get("lapsed deal"), "confirm"), 409, "deal-limit");

    a.admin("DELETE", "/v1/users/bob").send().expect(204);
    a.advance(reservations.get("deal"), "cancel").send().expect(200);
    b.hold(cart(dealLine("deal", 2).put("expectedPrice", 60)).put("userId", "bob"));
  }

  @Test
  void whatPlainSqlHadWipedIsReservedAgain() {
    refused(b.reserve(cart(line("wiped", 1))), 409, "out-of-stock");
  }

  @Test
  void rowsThatTheNewRulesWouldRefuseKeepTheirTextAndCanBeUsed() {
    JsonObject kept = new JsonObject().put("_text", BAD_TEXT);
    assertThat(b.read("/v1/products/bad").getJsonObject("attributes")).isEqualTo(kept);
    assertThat(b.read("/v1/users/bad").getJsonObject("attributes")).isEqualTo(json("{'_text':''}"));
    assertThat(b.export("products"))
        .hasSize((int) database.number("SELECT COUNT(*) FROM products"));

    database.execute("UPDATE products SET price = 7 WHERE id = 'bad'");
    a.admin("PATCH", "/v1/products/bad", json("{'currency':'GBP'}")).send().expect(200);
    assertThat(database.column("SELECT attributes FROM products WHERE id = 'bad'"))
        .containsExactly(BAD_TEXT);

    a.setPrice(TWIN, 8);
    a.importAll("products", List.of(product(9).put("id", TWIN)));
    b.hold(cart(line(TWIN, 1).put("expectedPrice", 9)));
  }

  @Test
  void mainDoesNotStartBesideTheRelease() {
    assertThat(prematureLog)
        .contains("Levee cannot start: pods of an earlier release", "Stop them");
    assertThat(versionsMeanwhile).isEqualTo(2);
  }

  @Test
  void aPodOfTheReleaseThatWakesUpSellsNothingAndDoesNotStartAgain() {
    release.reserve(cart(line("wiped", 1))).send().expect(503);
    release.putProduct("dearer", product(1)).send().expect(503);
    assertThat(
            database.column(
                "SELECT trigger_name FROM information_schema.triggers WHERE trigger_schema = DATABASE()"))
        .doesNotContain("levee_product_updated_v1");

    release.pod().kill();
    release.pod().launch();

    assertThat(release.pod().awaitExit()).isOne();
    assertThat(release.pod().log()).contains("needs a Levee newer than 0.1.0");
  }
}
