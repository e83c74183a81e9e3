package dev.levee.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HeldBytesTest {
  private static final int MEGABYTE = 1 << 20;

  private final HeldBytes held = new HeldBytes(20L * MEGABYTE);

  private record Reader(HeldBytes.Account account, Set<Integer> sizes) {}

  @Test
  void countsEachDocumentOnceForAsLongAsAnybodyHoldsIt() {
    Random random = new Random(7);
    List<Reader> readers =
        Stream.generate(() -> new Reader(held.new Account(), new HashSet<>())).limit(8).toList();
    for (int step = 0; step < 5000; step++) {
      Reader reader = readers.get(random.nextInt(readers.size()));
      if (random.nextInt(10) == 0) {
        reader.account().close();
        reader.sizes().clear();
      } else {
        int size = 1000 * random.nextInt(1, 40);
        reader.account().hold("document of " + size, size);
        reader.sizes().add(size);
      }
      assertThat(held.held())
          .isEqualTo(
              readers.stream()
                  .flatMap(each -> each.sizes().stream())
                  .distinct()
                  .mapToLong(size -> size)
                  .sum());
    }
  }

  @Test
  void largeReadsLeaveRoomForOrdinaryOnes() {
    HeldBytes.Account large = held.new Account();
    large.hold("a", 16 * MEGABYTE);
    assertThat(large.fits()).isTrue();
    HeldBytes.Account another = held.new Account();
    another.hold("b", 3 * MEGABYTE);
    assertThat(another.fits()).isFalse();
    another.close();

    HeldBytes.Account ordinary = held.new Account();
    ordinary.hold("c", MEGABYTE);
    ordinary.charge(MEGABYTE);

    assertThat(ordinary.fits()).isTrue();
    assertThat(large.fits()).isTrue();
  }

  @Test
  void aDocumentThatGrewIsGivenBackInFull() {
    HeldBytes.Account account = held.new Account();
    account.hold("a", 1000);
    account.hold("a", 5000);
    account.charge(10);
    assertThat(held.held()).isEqualTo(5010);

    account.close();

    assertThat(held.held()).isZero();
  }
}
