package dev.levee.documents;

import com.google.common.collect.Lists;
import dev.levee.base.Body;
import dev.levee.base.Loop;
import dev.levee.cache.Portion;
import dev.levee.changes.Batch;
import dev.levee.changes.Outcome;
import dev.levee.http.Paging;
import dev.levee.mysql.Source;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A table with one row for each document, whose first column is its id. */
public abstract class RowTable<T> implements Table<T> {
  /** Told of a deletion, within its transaction. It may veto it by failing. */
  public interface DeletionListener {
    Uni<Void> deleting(Transaction transaction, String id);
  }

  private final List<String> columns;

  private final Set<String> longColumns;

  /** The bytes of a row's long columns. */
  private final Sql size;

  private final Sql name;
  private final Sql key;
  private final Sql select;
  private final String insert;
  private final String upsert;
  private final List<DeletionListener> listeners = new CopyOnWriteArrayList<>();

  protected RowTable(String name, String... columns) {
    this(name, Set.of(), columns);
  }

  /** {@code longColumns} are those that can make a row large. */
  protected RowTable(String name, Set<String> longColumns, String... columns) {
    this.columns = List.of(columns);
    this.longColumns = longColumns;
    size =
        Sql.of(
            Stream.of(columns)
                .filter(longColumns::contains)
                .map(column -> " + COALESCE(LENGTH(" + column + "), 0)")
                .collect(Collectors.joining("", "(0", ")")));
    this.name = Sql.of(name);
    key = Sql.of(columns[0]);
    select = Sql.of("SELECT " + String.join(", ", columns) + " FROM " + name);
    insert = "INSERT INTO " + name + " (" + String.join(", ", columns) + ") VALUES ?";
    // A clash on another unique key would overwrite a stranger's row; the NULL makes it an error.
    upsert =
        insert
            + " AS new ON DUPLICATE KEY UPDATE %2$s = IF(%1$s.%2$s = new.%2$s, new.%2$s, NULL)"
                .formatted(name, columns[0])
            + Stream.of(columns)
                .skip(1)
                .map(column -> ", " + column + " = new." + column)
                .collect(Collectors.joining());
  }

  /** From a row of the columns, in their order. */
  protected abstract T read(Row row);

  /** As a row of the columns, in their order. */
  protected abstract Sql row(T document);

  public void onDeletion(DeletionListener listener) {
    listeners.add(listener);
  }

  public Uni<Map<String, Body>> load(Source source, List<String> ids) {
    return load(source, ids, Portion.UNLIMITED).map(Portion::values);
  }

  public Uni<Portion<String, Body>> load(Source source, List<String> ids, int share) {
    return source
        .select(Sql.of("? WHERE ? IN (?)", selectWithin(share, Set.of()), key, ids))
        .map(rows -> portion(rows, share, Set.of(), row -> encode(read(row))));
  }

  /**
   * The documents that meet the condition, in the order of their ids. Large ones end it early:
   * after the one that takes it past a megabyte comes only one more, which tells that there are
   * more.
   */
  public Uni<List<T>> page(Source source, Sql condition, String after, int limit) {
    Sql following = Sql.of("? AND ? > ?", condition, key, after);
    Sql last =
        Sql.of(
            """
            SELECT MAX(k) FROM (
              SELECT k, SUM(bytes) OVER (ORDER BY k ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING) AS earlier
                FROM (SELECT ? AS k, ? AS bytes FROM ? WHERE ? ORDER BY ? LIMIT ?) AS sizes) AS sums
             WHERE COALESCE(earlier, 0) < ?""",
            key,
            size,
            name,
            following,
            key,
            limit,
            Paging.PAGE_BYTES);
    return source.select(
        Sql.of(
            "? WHERE ? AND ? <= (?) ORDER BY ? LIMIT ?", select, following, key, last, key, limit),
        this::read);
  }

  public Uni<List<T>> page(Source source, String after, int limit) {
    return page(source, Sql.of("TRUE"), after, limit);
  }

  @Override
  public Uni<Map<String, T>> lock(Transaction transaction, Set<String> ids) {
    return lock(transaction, ids, Portion.UNLIMITED, Set.of()).map(Portion::values);
  }

  @Override
  public Uni<Portion<String, T>> lock(
      Transaction transaction, Set<String> ids, int share, Set<String> whole) {
    Sql query = Sql.of("? WHERE ? IN (?) ORDER BY ?", selectWithin(share, whole), key, ids, key);
    return transaction
        .select(transaction.locking(query))
        .map(rows -> portion(rows, share, whole, this::read));
  }

  private boolean fitsAnyRow(int share) {
    return share == Portion.UNLIMITED || longColumns.isEmpty();
  }

  /** The columns and then the size, without the long ones of a row that exceeds the share. */
  private Sql selectWithin(int share, Set<String> whole) {
    if (fitsAnyRow(share)) {
      return select;
    }
    Sql small = Sql.of("? <= ?", size, share);
    Sql sent = whole.isEmpty() ? small : Sql.of("? OR ? IN (?)", small, key, whole);
    List<Sql> selected =
        columns.stream()
            .map(
                column ->
                    longColumns.contains(column)
                        ? Sql.of("IF(?, " + column + ", NULL)", sent)
                        : Sql.of(column))
            .toList();
    return Sql.of("SELECT ?, ? FROM ?", selected, size, name);
  }

  private <V> Portion<String, V> portion(
      List<Row> rows, int share, Set<String> whole, Function<Row, V> reader) {
    Portion<String, V> portion = new Portion<>(new HashMap<>(), new HashMap<>());
    for (Row row : rows) {
      String id = row.getString(0);
      int bytes = fitsAnyRow(share) ? 0 : row.getInteger(columns.size());
      if (bytes > share) {
        portion.oversized().put(id, bytes);
      }
      if (bytes <= share || whole.contains(id)) {
        portion.values().put(id, reader.apply(row));
      }
    }
    return portion;
  }

  @Override
  public Uni<Void> save(Transaction transaction, List<T> created, List<T> replaced) {
    transaction.queueFor(Lists.transform(created, this::row), insert);
    transaction.queueFor(Lists.transform(replaced, this::row), upsert);
    return Uni.createFrom().voidItem();
  }

  @Override
  public Uni<Void> delete(Transaction transaction, String id) {
    transaction.queue(Sql.of("DELETE FROM ? WHERE ? = ?", name, key, id));
    return Loop.inTurn(listeners, listener -> listener.deleting(transaction, id));
  }

  /** Writes documents whatever was there, as an import does. */
  public Batch<T, T> upserts() {
    return new Batch<>() {
      @Override
      public Uni<List<Outcome<T>>> run(Transaction transaction, List<T> documents) {
        return save(transaction, List.of(), documents)
            .replaceWith(documents.stream().<Outcome<T>>map(Outcome.Done::new).toList());
      }

      @Override
      public Set<String> locks(T document) {
        return Set.of(id(document));
      }

      @Override
      public Throwable explain(Throwable failure) {
        return RowTable.this.explain(failure);
      }
    };
  }
}
