package dev.levee.documents;

import com.google.common.collect.Lists;
import dev.levee.base.Body;
import dev.levee.base.Loop;
import dev.levee.changes.Batch;
import dev.levee.changes.Outcome;
import dev.levee.mysql.Source;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A table with one row for each document, whose first column is its id. */
public abstract class RowTable<T> implements Table<T> {
  /** Told of a deletion, within its transaction. It may veto it by failing. */
  public interface DeletionListener {
    Uni<Void> deleting(Transaction transaction, String id);
  }

  private final Sql name;
  private final Sql key;
  private final Sql select;
  private final String insert;
  private final String upsert;
  private final List<DeletionListener> listeners = new CopyOnWriteArrayList<>();

  protected RowTable(String name, String... columns) {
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
    return source.selectById(
        Sql.of("? WHERE ? IN (?)", select, key, ids), row -> encode(read(row)));
  }

  /** The documents that meet the condition, in the order of their ids. */
  public Uni<List<T>> page(Source source, Sql condition, String after, int limit) {
    return source.select(
        Sql.of("? WHERE ? AND ? > ? ORDER BY ? LIMIT ?", select, condition, key, after, key, limit),
        this::read);
  }

  public Uni<List<T>> page(Source source, String after, int limit) {
    return page(source, Sql.of("TRUE"), after, limit);
  }

  @Override
  public Uni<Map<String, T>> lock(Transaction transaction, Set<String> ids) {
    return transaction.selectById(
        transaction.locking(Sql.of("? WHERE ? IN (?) ORDER BY ?", select, key, ids, key)),
        this::read);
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
