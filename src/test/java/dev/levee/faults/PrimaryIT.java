package dev.levee.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Database;
import dev.levee.stack.MySqlServer;
import dev.levee.stack.Reply;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A failover that leaves the old primary answering, and not read-only. */
class PrimaryIT {
  private static final int A = 0;
  private static final int B = 1;

  @AutoClose private final MySqlServer old = new MySqlServer();
  @AutoClose private final MySqlServer next = new MySqlServer();

  @AutoClose
  private final Rig rig =
      new Rig(old, Duration.ofHours(1), Map.of("LEVEE_AUDIT_INTERVAL", "0")).start();

  @Test
  void aPodThatIsCutOffWithTheOldPrimaryGivesNothingForFresh() {
    String cached = rig.newProduct("cached");
    String cold = rig.newProduct("cold");
    rig.get(A, cached).send().expect(200);
    rig.database().copyTo(next);

    old.blockCommits();
    rig.toRedis(A).silence();
    rig.toMySql(B).redirect(next.port());
    rig.toMySql(B).cut();
    List.of(cached, cold).forEach(product -> Rig.persist(rig.put(B, product, 2)));

    for (String product : List.of(cached, cold, cached)) {
      Reply reply = rig.get(A, product).send();
      assertThat(reply)
          .matches(answer -> answer.status() == 503 || Service.isStale(answer), "not fresh");
    }
    // It changes nothing there, so it would need no commit.
    rig.put(A, cached, 1).send().expect(503);

    rig.toMySql(A).redirect(next.port());
    assertThat(rig.start().get(A, cached).send().json().getLong("price")).isEqualTo(2);
  }

  @Test
  void connectionsThatStayOnTheOldPrimaryNeitherLoadNorWrite() {
    String moved = rig.newProduct("moved");
    Database promoted = rig.database().copyTo(next);
    promoted.execute("UPDATE products SET price = 2");

    // Only the polls of A find the new server, and all of B's connections stay.
    rig.toMySql().forEach(proxy -> proxy.redirect(next.port()));
    rig.toMySql(A).cut("levee:log");
    awaitLeaseIn(promoted, A);
    assertThat(Rig.persist(rig.get(A, moved)).json().getLong("price")).isEqualTo(2);
    Rig.persist(rig.put(A, moved, 3));
    assertThat(promoted.number("SELECT price FROM products WHERE id = ?", moved)).isEqualTo(3);

    awaitLeaseIn(promoted, B);
    assertThat(Rig.persist(rig.get(B, moved)).json().getLong("price")).isEqualTo(3);
  }

  @Test
  void aPodWhoseConnectionsAllStayIsToldOfTheNewPrimary() {
    String moved = rig.newProduct("told");
    Database promoted = rig.database().copyTo(next);
    rig.get(B, moved).send().expect(200);
    // Just after a look at the address, so that the next is seconds away.
    rig.toMySql(B).hold("levee:audit", "@@server_uuid").awaitAnswer();
    rig.toMySql(B).mend();

    rig.toMySql().forEach(proxy -> proxy.redirect(next.port()));
    rig.toMySql(A).cut();
    Rig.persist(rig.put(A, moved, 2));

    assertThat(Rig.persist(rig.get(B, moved)).json().getLong("price")).isEqualTo(2);
    assertThat(promoted.number("SELECT price FROM products WHERE id = ?", moved)).isEqualTo(2);
  }

  private void awaitLeaseIn(Database database, int pod) {
    await()
        .atMost(Duration.ofSeconds(20))
        .until(
            () -> {
              JsonObject status = rig.pod(pod).status();
              String epoch = status.getString("epoch");
              return status.getJsonObject("lease").getBoolean("held")
                  && epoch.equals(database.column("SELECT epoch FROM head").get(0))
                  && !epoch.equals(rig.database().column("SELECT epoch FROM head").get(0));
            });
  }
}
