package dev.levee.changes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Random writes, TRUNCATEs and refills of a small table, between looks. */
class TableWatchTest {
  private static final CapturedTable TABLE = new CapturedTable("users", "id", List.of(Kind.USER));

  private final Random random = new Random(1);
  private final TreeSet<String> rows = new TreeSet<>();
  private final Stamps stamps = new Stamps(new Position(1, 0));
  private final TableWatch watch = new TableWatch(TABLE);
  private Set<String> witnesses = Set.of();
  private int truncations;

  @Test
  void missesNoTruncateThatLosesARow() {
    look();
    for (int round = 0; round < 20_000; round++) {
      write();
      truncations++;
      Set<String> lost = new HashSet<>(rows);
      rows.clear();
      List.copyOf(lost).stream().filter(id -> random.nextInt(20) > 0).forEach(this::insert);
      write();
      lost.removeAll(rows);

      assertThat(look() || lost.isEmpty()).as("round %d", round).isTrue();
    }
  }

  @Test
  void anotherTablesTruncateCostsOneDoubtAtMost() {
    look();
    truncations++;
    int doubts = 0;
    for (int round = 0; round < 20_000; round++) {
      IntStream.range(0, random.nextInt(40)).forEach(burst -> write());
      doubts += look() ? 1 : 0;
    }

    assertThat(doubts).isOne();
  }

  private void write() {
    for (int writes = random.nextInt(6); writes > 0; writes--) {
      String id = "u" + random.nextInt(24);
      insert(id);
      if (random.nextInt(3) == 0) {
        rows.remove(id);
      }
    }
  }

  private void insert(String id) {
    rows.add(id);
    long seq = stamps.applied().seq() + 1;
    stamps.record(Kind.USER, id, seq);
    stamps.advance(seq);
  }

  private boolean look() {
    Set<String> survivors = witnesses.stream().filter(rows::contains).collect(Collectors.toSet());
    witnesses = rows.stream().limit(8).collect(Collectors.toSet());
    TableWatch.Look look =
        new TableWatch.Look(
            stamps.applied(), "", false, "", "" + truncations, witnesses, survivors);
    boolean suspect = watch.isSuspect(look, stamps);
    watch.accept(look, suspect);
    return suspect;
  }
}
