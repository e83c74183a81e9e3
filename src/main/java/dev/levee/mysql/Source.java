package dev.levee.mysql;

import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Somewhere to read rows from. */
public interface Source {
  /** The rows of the last statement that gives any. */
  Uni<List<Row>> select(Sql query);

  default <T> Uni<List<T>> select(Sql query, Function<Row, T> read) {
    return select(query).map(rows -> rows.stream().map(read).toList());
  }

  /** The rows by their first column. */
  default <T> Uni<Map<String, T>> selectById(Sql query, Function<Row, T> read) {
    return select(query)
        .map(rows -> rows.stream().collect(Collectors.toMap(row -> row.getString(0), read)));
  }
}
