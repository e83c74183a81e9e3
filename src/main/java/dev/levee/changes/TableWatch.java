package dev.levee.changes;

import dev.levee.mysql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Notices what changes a table's rows without firing its triggers.
 *
 * <p>An ALTER shows in the table's definition or its time of creation. A TRUNCATE shows only in a
 * count for the whole server, so each look also notes a few rows as witnesses. One that is still
 * there at the next look, and that the log does not name, shows that the table was not emptied. One
 * that has gone unnamed shows that it was. Only if the log names them all, as after a refill, does
 * the count decide. Confined to the {@link Loop}.
 */
final class TableWatch {
  /**
   * The table at one moment.
   *
   * @param before the pod's position when it asked
   * @param young whether a further ALTER could yet get the same time of creation, which is in
   *     seconds
   * @param alterations the server's count
   * @param truncations the server's count, which rises when a TRUNCATE starts, however long that
   *     waits
   * @param survivors the last look's witnesses that are still there
   */
  record Look(
      Position before,
      String definition,
      boolean young,
      String alterations,
      String truncations,
      Set<String> witnesses,
      Set<String> survivors) {}

  private static final int WITNESSES = 8;

  private static final Pattern BEYOND_TRIGGERS =
      Pattern.compile(
          "ON (DELETE|UPDATE) (CASCADE|SET NULL)|PARTITION BY|\\) ENGINE=(?!InnoDB)\\w+");

  private final CapturedTable table;
  private @Nullable Look last;

  /** The count up to which no TRUNCATE of this table can have gone unlogged. */
  private String accountedFor = "";

  TableWatch(CapturedTable table) {
    this.table = table;
  }

  CapturedTable table() {
    return table;
  }

  /** Two statements: the definition, and the ids, each with whether it is a new witness. */
  Sql questions() {
    Sql name = Sql.of(table.name());
    Sql id = Sql.of(table.idColumn());
    Sql rows =
        Sql.of(
            "SELECT CONCAT(?), TRUE FROM (SELECT DISTINCT ? FROM ? ORDER BY ? LIMIT ?) lowest",
            id,
            id,
            name,
            id,
            WITNESSES);
    if (last != null && !last.witnesses().isEmpty()) {
      rows =
          Sql.of(
              "? UNION ALL SELECT CONCAT(?), FALSE FROM (SELECT DISTINCT ? FROM ? WHERE ? IN (?)) kept",
              rows,
              id,
              id,
              name,
              id,
              last.witnesses());
    }
    return Sql.of("SHOW CREATE TABLE ?; ?", name, rows);
  }

  /** What in the table's definition lets its rows change unseen at any time, if anything does. */
  Optional<String> beyondTriggers(Look look) {
    return BEYOND_TRIGGERS
        .matcher(look.definition())
        .results()
        .findFirst()
        .map(clause -> table.name() + " has " + clause.group().replace(") ", ""));
  }

  /**
   * Whether rows may have changed unlogged since the last look. The stamps must have all that was
   * committed before this one ended.
   */
  boolean isSuspect(Look look, Stamps stamps) {
    if (last == null
        || !last.definition().equals(look.definition())
        || (last.young() && !last.alterations().equals(look.alterations()))) {
      return true;
    }
    Position since = last.before();
    Kind kind = table.kinds().get(0);
    List<String> unnamed =
        last.witnesses().stream()
            .filter(id -> stamps.admits(since, stamps.required(kind, id)))
            .toList();
    if (!unnamed.isEmpty()) {
      return !look.survivors().containsAll(unnamed);
    }
    boolean stayedEmpty = last.witnesses().isEmpty() && stamps.admits(since, stamps.latest(kind));
    return !stayedEmpty && !look.truncations().equals(accountedFor);
  }

  /** The next look is compared with this one. If it was suspect, no older entry is in use. */
  void accept(Look look, boolean wasSuspect) {
    if (wasSuspect) {
      accountedFor = look.truncations();
    }
    last = look;
  }
}
