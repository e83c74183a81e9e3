package dev.levee.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class SqlTest {
  private static final String AWKWARD = "'\\\"?;-/*\n\0é ";

  @Test
  void textIsOneLiteralWithOrWithoutBackslashEscapes() {
    Random random = new Random(5);
    for (int round = 0; round < 5000; round++) {
      String text =
          random
              .ints(random.nextInt(8), 0, AWKWARD.length())
              .mapToObj(i -> AWKWARD.substring(i, i + 1))
              .collect(Collectors.joining());
      String sql = Sql.of("?,?", text, 1).text();
      assertThat(sql).matches("(?s)'([^'\\\\]|''|\\\\.)*',1").matches("(?s)'([^']|'')*',1");
      assertThat(sql.substring(1, sql.length() - 3).replaceAll("(['\\\\])\\1", "$1"))
          .isEqualTo(text);
    }
  }

  @Test
  void aMarkInsideAValueIsNotFilledIn() {
    assertThat(
            Sql.of(
                    "? IN (?) AND ?",
                    Sql.of("?", "?"),
                    List.of(Sql.row("?", null), Sql.row(true, 2L)),
                    3)
                .text())
        .isEqualTo("'?' IN (('?',null),(true,2)) AND 3");
  }

  @Test
  void refusesAValueOfAnUnknownType() {
    assertThatThrownBy(() -> Sql.of("?", new StringBuilder("'")))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
