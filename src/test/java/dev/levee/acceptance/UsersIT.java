package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.itemIds;
import static dev.levee.acceptance.Bodies.json;
import static dev.levee.acceptance.Bodies.line;
import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Load;
import dev.levee.stack.Reply;
import dev.levee.stack.Tokens;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Users, their unique emails, and their erasure. */
class UsersIT extends Acceptance {
  @Test
  void anOwnerKeepsTheirOwnRecord() {
    String id = newId();
    String path = "/v1/users/" + id;
    String owner = Tokens.of(id);
    JsonObject user = user().put("attributes", json("{'newsletter':true}"));
    b.get(path).as(owner).send().expect(404);

    a.admin("PUT", path, user).as(owner).send().expect(201);
    assertThat(b.get(path).as(owner).send().expect(200).json()).isEqualTo(user.put("id", id));

    a.admin("PATCH", path, json("{'name':'Renamed'}")).as(owner).send().expect(200);
    assertThat(b.read(path)).isEqualTo(user.put("name", "Renamed"));

    a.admin("DELETE", path).as(owner).send().expect(204);
    b.get(path).as(owner).send().expect(404);
  }

  @Test
  void anEmailIsUniqueWhateverItsCase() {
    String first = newId();
    String second = "/v1/users/" + newId();
    JsonObject user = user();
    String shouted = user.getString("email").toUpperCase(Locale.ROOT);
    a.admin("PUT", "/v1/users/" + first, user).send().expect(201);

    refused(b.admin("PUT", second, user().put("email", shouted)), 409, "email-taken");
    b.admin("PUT", second, user()).send().expect(201);
    refused(b.admin("PATCH", second, json("{'email':'%s'}", shouted)), 409, "email-taken");
    assertThat(b.read("/v1/users/" + first)).isEqualTo(user.put("id", first));
    assertThat(itemIds(b.read("/v1/users?email=" + shouted))).containsExactly(first);

    a.admin("DELETE", "/v1/users/" + first).send().expect(204);
    b.admin("PATCH", second, json("{'email':'%s'}", shouted)).send().expect(200);
  }

  @Test
  void anAccentMakesAnotherEmail() {
    String domain = "@" + newId() + ".example";

    for (String name : List.of("rene", "rené")) {
      a.admin("PUT", "/v1/users/" + newId(), user().put("email", name + domain)).send().expect(201);
    }
  }

  @Test
  void ofSimultaneousClaimsToAnEmailOneWins() {
    JsonObject user = user();

    List<Reply> replies =
        Load.replies(10, 10, i -> pod(i).admin("PUT", "/v1/users/" + newId(), user));

    assertThat(outcomes(replies)).isEqualTo(Map.of("201", 1L, "409 email-taken", 9L));
  }

  @Test
  void theListPagesThroughEveryUser() {
    String stem = newId();
    List<JsonObject> users =
        List.of(user().put("id", stem + 1), user().put("id", stem + 2), user().put("id", stem + 3));
    a.importAll("users", users);

    assertThat(b.readAll("/v1/users?limit=2")).containsSequence(users);
  }

  @Test
  void aDeletedUserLeavesReservationsAndRedis() {
    String id = newId();
    String path = "/v1/users/" + id;
    String stock = a.newStock(5);
    JsonObject cart = cart(line(stock, 2)).put("userId", id);
    a.admin("PUT", path, user()).send().expect(201);
    String key = newId();
    String reservation = a.hold(key, cart);
    pods().forEach(pod -> awaitInMemory(() -> pod.admin("GET", path)));
    await()
        .until(() -> !shop.redis().keys("*" + id + "*").isEmpty() && hotIds("user").contains(id));

    a.admin("DELETE", path).send().expect(204);

    assertThat(b.reservation(reservation).getString("userId")).isNull();
    assertThat(b.reserve(key, cart).send().expect(201).text()).doesNotContain(id);
    assertThat(itemIds(b.read("/v1/reservations?userId=" + id))).isEmpty();
    assertThat(database.rows("SELECT * FROM reservations").toString()).doesNotContain(id);
    b.assertCounts(stock, 5, 2);
    await().untilAsserted(() -> assertThat(shop.redis().keys("*" + id + "*")).isEmpty());
    await().untilAsserted(() -> assertThat(hotIds("user")).doesNotContain(id));
  }
}
