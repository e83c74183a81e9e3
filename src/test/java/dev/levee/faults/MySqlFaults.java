package dev.levee.faults;

import static dev.levee.faults.Fault.Trait.LOSES_COMMITS;
import static dev.levee.faults.Fault.Trait.SLOW_TO_BITE;
import static dev.levee.faults.Service.FULL;
import static dev.levee.faults.Service.KNOWN_READS;
import static dev.levee.faults.Service.REFUSALS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.faults.Fault.Scene;
import dev.levee.stack.Database;
import dev.levee.stack.MySqlServer;
import dev.levee.stack.Proxy;
import dev.levee.stack.Reply;
import dev.levee.stack.Unchecked;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

final class MySqlFaults {
  private MySqlFaults() {}

  static List<Fault> of(MySqlServer mysql) {
    return List.of(
        // Slow loads under a healthy lease are what would write an old value back.
        Fault.of("MySQL slow to load", FULL, scene -> slow(scene, "levee:loads", 80)),
        Fault.of("MySQL slow", KNOWN_READS, scene -> slow(scene, "", 600)),
        Fault.of(
            "MySQL frozen",
            KNOWN_READS,
            scene -> scene.during(mysql::freeze, mysql::thaw),
            SLOW_TO_BITE),
        Fault.of("MySQL killed", KNOWN_READS, scene -> scene.during(mysql::kill, mysql::start)),
        Fault.of("MySQL's commits blocked", KNOWN_READS, MySqlFaults::blockCommits),
        Fault.of("products truncated", REFUSALS, MySqlFaults::truncate),
        Fault.of("MySQL read-only", KNOWN_READS, MySqlFaults::readOnly),
        Fault.of(
            "MySQL's connections cut",
            KNOWN_READS,
            scene -> scene.repeat(() -> scene.rig().toMySql().forEach(Proxy::cut))),
        Fault.of("MySQL restored from a dump", REFUSALS, MySqlFaults::restore, LOSES_COMMITS),
        Fault.of("triggers dropped", KNOWN_READS, MySqlFaults::dropTriggers));
  }

  static List<String> triggers(Database database) {
    return database.column(
        """
        SELECT trigger_name FROM information_schema.triggers
         WHERE trigger_schema = DATABASE() AND event_object_table IN ('products', 'users')
        """);
  }

  private static void slow(Scene scene, String text, long millis) {
    List<Proxy> links = scene.rig().toMySql();
    scene.during(
        () -> links.forEach(link -> link.delay(text, Duration.ofMillis(millis))),
        () -> links.forEach(Proxy::mend));
  }

  /** Another primary may be taking writes by then, so no answer may pass for fresh. */
  private static void blockCommits(Scene scene) {
    Rig rig = scene.rig();
    String product = rig.newProduct("deposed");
    scene.during(
        () -> {
          Rig.persist(rig.get(scene.victim(), product));
          rig.mysql().blockCommits();
          Unchecked.sleep(Duration.ofSeconds(1));
          Reply reply = rig.get(scene.victim(), product).send();
          assertThat(reply)
              .matches(answer -> answer.status() == 503 || Service.isStale(answer), "not fresh");
        },
        rig.mysql()::releaseCommits);
  }

  private static void truncate(Scene scene) {
    scene.catalog().truncate();
    Unchecked.sleep(scene.length().plusSeconds(1));
  }

  private static void readOnly(Scene scene) {
    Database database = scene.rig().database();
    scene.during(
        () -> database.execute("SET GLOBAL super_read_only = ON"),
        () -> database.execute("SET GLOBAL read_only = OFF"));
  }

  /** The pods run on, but cannot reach MySQL while the dump goes in. Nobody flushes. */
  private static void restore(Scene scene) {
    Rig rig = scene.rig();
    Path dump = rig.database().dump();
    Unchecked.sleep(scene.length());
    rig.toMySql().forEach(Proxy::refuse);
    scene.catalog().recordRestore(() -> rig.database().restore(dump));
    rig.toMySql().forEach(Proxy::mend);
  }

  private static void dropTriggers(Scene scene) {
    Database database = scene.rig().database();
    List<String> triggers = triggers(database);
    triggers.forEach(trigger -> database.execute("DROP TRIGGER IF EXISTS " + trigger));
    await().atMost(Duration.ofSeconds(60)).until(() -> triggers(database).containsAll(triggers));
  }
}
