package dev.levee.mysql;

import com.google.common.hash.HashCode;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A statement with its values written in. Prepared statements would cost a round trip each, where
 * these go several to a packet and take lists of any length. This class is the only place where a
 * value becomes SQL.
 */
public final class Sql {
  private final String text;

  private Sql(String text) {
    this.text = text;
  }

  /**
   * Puts a value in place of each {@code ?}. A collection becomes its members with commas between,
   * and a {@code Sql} stands as it is.
   */
  public static Sql of(String template, @Nullable Object... values) {
    StringBuilder out = new StringBuilder(template.length() + 64);
    int from = 0;
    for (Object value : values) {
      int mark = template.indexOf('?', from);
      write(out.append(template, from, mark), value);
      from = mark + 1;
    }
    return new Sql(out.append(template, from, template.length()).toString());
  }

  /** The values in brackets: a row to insert, or to look for with {@code IN}. */
  public static Sql row(@Nullable Object... values) {
    return of("(?)", Arrays.asList(values));
  }

  /** The statements, one after the other, in one packet. */
  public static Sql all(List<Sql> statements) {
    return new Sql(statements.stream().map(Sql::text).collect(Collectors.joining(";\n")));
  }

  public String text() {
    return text;
  }

  private static void write(StringBuilder out, @Nullable Object value) {
    if (value == null
        || value instanceof Long
        || value instanceof Integer
        || value instanceof Boolean) {
      out.append(value);
    } else if (value instanceof String string) {
      // Doubling cannot end the literal early, whether or not the server honours backslashes.
      out.append('\'').append(string.replace("\\", "\\\\").replace("'", "''")).append('\'');
    } else if (value instanceof HashCode hash) {
      out.append("x'").append(hash).append('\'');
    } else if (value instanceof Sql sql) {
      out.append(sql.text);
    } else if (value instanceof Collection<?> members) {
      String separator = "";
      for (Object member : members) {
        write(out.append(separator), member);
        separator = ",";
      }
    } else {
      throw new IllegalArgumentException("No SQL form for " + value.getClass());
    }
  }
}
