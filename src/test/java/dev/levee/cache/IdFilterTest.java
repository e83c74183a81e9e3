package dev.levee.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.levee.changes.Kind;
import dev.levee.mysql.Source;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The races between the log and a scan, which a real server cannot be made to lose on demand. */
class IdFilterTest {
  private final TreeSet<String> table = new TreeSet<>();
  private Runnable duringScan = () -> {};

  /** Underestimates the table, as MySQL may, and lets the test write while a page is on its way. */
  private final Source source =
      query -> {
        if (query.text().contains("table_rows")) {
          return Uni.createFrom().item(List.of(row(0L)));
        }
        List<Row> page =
            table.tailSet(query.text().split("'", -1)[1], false).stream()
                .limit(5000)
                .map(IdFilterTest::row)
                .toList();
        duringScan.run();
        return Uni.createFrom().item(page);
      };

  private final IdFilter filter = new IdFilter(Kind.PRODUCT, "products", source);

  @Test
  void neverDeniesARowWhateverIsWrittenDuringItsScan() {
    Random random = new Random(4);
    IntStream.range(0, 12_000).forEach(n -> table.add("p" + n));
    duringScan =
        () -> {
          String id = "p" + random.nextLong();
          table.add(id);
          if (random.nextInt(5) == 0) {
            filter.changedAll(Kind.PRODUCT);
          } else {
            filter.changed(Kind.PRODUCT, id);
          }
        };
    for (int round = 0; round < 10; round++) {
      filter.changedAll(Kind.PRODUCT);
      assertThat(filter.mayExist("anything")).isTrue();
      filter.tend(step -> step).await().indefinitely();
      assertThat(filter.mayExist("anything")).isFalse();
      assertThat(table).allMatch(filter::mayExist);
    }
  }

  @Test
  void growsToKeepItsFalsePositivesRare() {
    IntStream.range(0, 250_000).forEach(n -> table.add("p" + n));
    filter.tend(step -> step).await().indefinitely();
    assertThat(filter.state().capacity()).isGreaterThanOrEqualTo(250_000);
    assertThat(IntStream.range(0, 500_000).filter(n -> filter.mayExist("q" + n)).count())
        .isLessThan(15);
  }

  @Test
  void aFilterOfCategoriesGrowsWithThemAndHearsOnlyOfThem() {
    IdFilter categories = new IdFilter(Kind.CATEGORY, "products", "category", source);
    Random random = new Random(5);
    IntStream.range(0, 120_000).forEach(n -> table.add("c" + n));
    duringScan =
        () -> {
          String category = "c" + random.nextLong();
          table.add(category);
          categories.changed(Kind.CATEGORY, category);
        };
    categories.tend(step -> step).await().indefinitely();
    categories.changed(Kind.PRODUCT, "mug");
    categories.changedAll(Kind.PRODUCT);
    assertThat(categories.mayExist("mug")).isFalse();
    assertThat(table).allMatch(categories::mayExist);
  }

  private static Row row(Object value) {
    return (Row)
        Proxy.newProxyInstance(
            Row.class.getClassLoader(),
            new Class<?>[] {Row.class},
            (proxy, method, arguments) -> value);
  }
}
