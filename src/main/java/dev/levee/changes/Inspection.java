package dev.levee.changes;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.levee.base.Unavailable;
import dev.levee.mysql.Lane;
import dev.levee.mysql.Primary;
import dev.levee.mysql.Sql;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One commit on a server, and one look at its triggers and at each captured table.
 *
 * @param server its UUID
 * @param hasTriggers whether they and the server are the ones of the epoch
 * @param looks in the order of the watches
 */
record Inspection(String server, boolean hasTriggers, List<TableWatch.Look> looks) {
  /** A restart resets the counts, so they go with the start-up time, which is in a short UUID. */
  private static final Sql SERVER =
      Sql.of(
          """
          CALL levee_identify_v1(@levee_identity);
          SELECT @@server_uuid, UUID_SHORT() >> 24, drawn_for <=> @levee_identity FROM head;
          SHOW GLOBAL STATUS WHERE variable_name IN ('Com_truncate', 'Com_alter_table');
          SELECT table_name, create_time, create_time >= NOW() FROM information_schema.tables
           WHERE table_schema = DATABASE() AND table_name IN (?)""",
          Lists.transform(CapturedTable.ALL, CapturedTable::name));

  static Uni<Inspection> make(
      Lane lane, Primary primary, Position before, List<TableWatch> watches) {
    List<Sql> statements = new ArrayList<>(List.of(primary.pulse(), SERVER));
    watches.forEach(watch -> statements.add(watch.questions()));
    return lane.executeAll(Sql.all(statements))
        .map(results -> read(results.iterator(), before, watches));
  }

  /** Changes with each TRUNCATE on the server, and each ALTER of a captured table. */
  long state() {
    Hasher state = Hashing.farmHashFingerprint64().newHasher();
    looks.forEach(
        look -> state.putUnencodedChars(look.truncations()).putUnencodedChars(look.definition()));
    return state.hash().asLong();
  }

  private static Inspection read(
      Iterator<List<Row>> results, Position before, List<TableWatch> watches) {
    Row server =
        results.next().stream()
            .findAny()
            .orElseThrow(() -> new Unavailable("the head row is missing"));
    Map<String, String> counts =
        results.next().stream()
            .collect(
                Collectors.toMap(
                    row -> row.getString(0), row -> server.getValue(1) + "/" + row.getString(1)));
    Map<String, Row> creations = Maps.uniqueIndex(results.next(), row -> row.getString(0));
    List<TableWatch.Look> looks = new ArrayList<>();
    for (TableWatch watch : watches) {
      Row creation = creations.get(watch.table().name());
      if (creation == null) {
        throw new Unavailable(watch.table().name() + " is being replaced");
      }
      String definition =
          results.next().get(0).getString(1).replaceFirst(" AUTO_INCREMENT=\\d+", "");
      List<Row> rows = results.next();
      looks.add(
          new TableWatch.Look(
              before,
              creation.getValue(1) + definition,
              creation.getBoolean(2),
              requireNonNull(counts.get("Com_alter_table")),
              requireNonNull(counts.get("Com_truncate")),
              ids(rows, true),
              ids(rows, false)));
    }
    return new Inspection(server.getString(0), server.getBoolean(2), looks);
  }

  private static Set<String> ids(List<Row> rows, boolean areNew) {
    return rows.stream()
        .filter(row -> row.getBoolean(1) == areNew)
        .map(row -> row.getString(0))
        .collect(Collectors.toSet());
  }
}
