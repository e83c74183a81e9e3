package dev.levee.changes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StampsTest {
  private final Stamps stamps = new Stamps(new Position(7, 100));

  @Test
  void neverRequiresLessThanAKeysLastChange() {
    Random random = new Random(1);
    Map<String, Long> truth = new HashMap<>();
    // Far more keys than places, so that most of them share one.
    for (long seq = 101; seq < 50_000; seq++) {
      String id = "c" + random.nextInt(20_000);
      stamps.record(Kind.CATEGORY, id, seq);
      truth.put(id, seq);
    }
    truth.forEach(
        (id, seq) -> assertThat(stamps.required(Kind.CATEGORY, id)).isGreaterThanOrEqualTo(seq));
    assertThat(stamps.latest(Kind.CATEGORY)).isEqualTo(49_999);
  }

  @Test
  void aChangeLeavesOtherKeysAndKindsAlone() {
    stamps.record(Kind.PRODUCT, "85123A", 200);
    assertThat(
            IntStream.range(0, 10_000)
                .filter(n -> stamps.required(Kind.PRODUCT, "p" + n) > 100)
                .count())
        .isLessThan(3);
    assertThat(stamps.required(Kind.PRODUCT, "85123a")).isEqualTo(100);
    assertThat(stamps.required(Kind.STOCK, "85123A")).isEqualTo(100);
  }

  @Test
  void everythingOfOneKindOutdatesThatKindAlone() {
    stamps.recordAll(Kind.STOCK, 300);
    assertThat(stamps.required(Kind.STOCK, "any")).isEqualTo(300);
    assertThat(stamps.required(Kind.PRODUCT, "any")).isEqualTo(100);
  }

  @Test
  void noPositionReachesOneOfAnotherEpoch() {
    assertThat(new Position(7, 100).reaches(new Position(7, 100))).isTrue();
    assertThat(new Position(7, 99).reaches(new Position(7, 100))).isFalse();
    assertThat(new Position(8, 999).reaches(new Position(7, 100))).isFalse();
  }
}
