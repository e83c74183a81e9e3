package dev.levee.changes;

import io.vertx.core.json.JsonArray;
import io.vertx.sqlclient.Row;
import java.util.ArrayList;
import java.util.List;

/** A row of the log: all that one call of the sequencer numbered. */
public record Commit(long seq, List<Change> changes) {
  /**
   * An empty id means everything of the kind.
   *
   * @param mayBeNew false if that is only everything that was there before
   */
  public record Change(Kind kind, String id, boolean mayBeNew) {
    public Change(Kind kind, String id) {
      this(kind, id, true);
    }
  }

  /** How many changes back a new pod starts. Older entries in Redis cost it one reload each. */
  public static final int HISTORY = 20_000;

  /** The changes as a row of the log holds them. */
  public static String encode(List<Change> changes) {
    JsonArray changed = new JsonArray();
    changes.forEach(change -> changed.add(JsonArray.of(change.kind().label(), change.id())));
    return changed.encode();
  }

  /** From the columns {@code seq} and {@code changed}. */
  public static Commit read(Row row) {
    JsonArray changed = new JsonArray(row.getString("changed"));
    List<Change> changes = new ArrayList<>(changed.size());
    for (int i = 0; i < changed.size(); i++) {
      JsonArray change = changed.getJsonArray(i);
      String label = change.getString(0);
      boolean mayBeNew = !label.endsWith("*");
      Kind kind = Kind.labelled(mayBeNew ? label : label.substring(0, label.length() - 1));
      if (kind != null) {
        changes.add(new Change(kind, change.getString(1), mayBeNew));
      }
    }
    return new Commit(row.getLong("seq"), changes);
  }
}
