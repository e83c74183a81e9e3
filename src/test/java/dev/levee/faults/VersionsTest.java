package dev.levee.faults;

import static dev.levee.faults.Versions.ABSENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.levee.faults.Finding.Rule;
import dev.levee.faults.Versions.Read;
import dev.levee.faults.Versions.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class VersionsTest {
  private static final String KEY = "key";
  private static final long SECOND = 1_000_000_000;

  private final Versions versions = new Versions();

  @Test
  void aReadThatBeginsAfterTheAcknowledgementMustSeeTheWrite() {
    write(1, 0, 10);
    write(2, 20, 30);
    assertThat(read(1, 29, 50)).isEmpty();
    assertThat(read(2, 15, 21)).isEmpty();
    assertThat(read(1, 31, 32)).containsExactly(Rule.FRESH);
  }

  @Test
  void overlappingWritesMayLandInEitherOrder() {
    write(1, 0, 30);
    write(2, 10, 20);
    assertThat(read(1, 40, 41)).isEmpty();
    assertThat(read(2, 40, 41)).isEmpty();
  }

  @Test
  void creationAndDeletionAreWrites() {
    assertThat(read(ABSENT, 0, 1)).isEmpty();
    write(1, 10, 20);
    write(ABSENT, 30, 40);
    assertThat(read(ABSENT, 21, 22)).containsExactly(Rule.FRESH);
    assertThat(read(1, 41, 42)).containsExactly(Rule.FRESH);
    assertThat(read(ABSENT, 41, 42)).isEmpty();
  }

  @Test
  void plainSqlHasOneSecond() {
    write(1, 0, 10);
    versions.add(Write.inSql(KEY, 2, 20, 30));
    assertThat(read(1, SECOND, 2 * SECOND)).isEmpty();
    assertThat(read(1, SECOND + 31, 2 * SECOND)).containsExactly(Rule.ANY_WRITER);
  }

  @Test
  void aWriteInDoubtMayLandLateOrNeverButOnlyOnce() {
    write(1, 0, 10);
    versions.add(Write.inDoubt(KEY, 2, 20));
    write(3, 40, 50);
    assertThat(read(1, 30, 31)).isEmpty();
    assertThat(read(2, 60, 61)).isEmpty();

    versions.add(new Read(KEY, 2, false, 30, 31, "a pod"));
    assertThat(read(2, 60, 61)).containsExactly(Rule.FRESH);
  }

  @Test
  void aCopyMarkedStaleMayBeOldButNotInvented() {
    write(1, 0, 10);
    write(2, 20, 30);
    versions.add(new Read(KEY, 1, true, 40, 41, "a pod"));
    assertThat(versions.check()).isEmpty();
    versions.add(new Read(KEY, 7, true, 40, 41, "a pod"));
    assertThat(versions.check()).extracting(Finding::rule).containsExactly(Rule.WELL_FORMED);
    assertThat(read(2, 11, 12)).containsExactly(Rule.WELL_FORMED);
  }

  @Test
  void aRestoreBringsAnOldVersionBack() {
    write(1, 0, 10);
    write(2, 20, 30);
    versions.add(Write.inSql(KEY, 1, 40, 50));
    assertThat(read(1, 31, 32)).containsExactly(Rule.FRESH);
    assertThat(read(1, 2 * SECOND, 3 * SECOND)).isEmpty();
    assertThat(read(2, 2 * SECOND, 3 * SECOND)).containsExactly(Rule.ANY_WRITER);
  }

  @Test
  void aTrueRegisterAlwaysPassesAndOneThatLagsDoesNot() {
    for (int seed = 0; seed < 50; seed++) {
      assertThat(simulate(new Random(seed), 0)).as("seed %d", seed).isEmpty();
      assertThat(simulate(new Random(seed), 5)).as("seed %d", seed).isNotEmpty();
    }
  }

  /** Operations take effect ten ticks apart, and the client sees each through a random window. */
  private static List<Finding> simulate(Random random, int writesBehind) {
    Versions history = new Versions();
    List<Long> states = new ArrayList<>(List.of(ABSENT));
    for (long now = 0; now < 5000; now += 10) {
      long began = now - random.nextInt(60);
      long ended = now + random.nextInt(60);
      if (random.nextInt(3) == 0) {
        long version = random.nextInt(10) == 0 ? ABSENT : now;
        boolean inDoubt = random.nextInt(10) == 0;
        history.add(
            inDoubt
                ? Write.inDoubt(KEY, version, began)
                : Write.acknowledged(KEY, version, began, ended));
        if (!inDoubt || random.nextBoolean()) {
          states.add(version);
        }
      } else {
        long seen = states.get(Math.max(0, states.size() - 1 - writesBehind));
        history.add(new Read(KEY, seen, false, began, ended, "a pod"));
      }
    }
    return history.check();
  }

  private void write(long version, long began, long ended) {
    versions.add(Write.acknowledged(KEY, version, began, ended));
  }

  private List<Rule> read(long version, long began, long ended) {
    versions.add(new Read(KEY, version, false, began, ended, "a pod"));
    return versions.check().stream().map(Finding::rule).toList();
  }
}
