package dev.levee.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.levee.faults.Fault.Trait;
import dev.levee.faults.Rounds.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** Turns faults into tests: each fault once, from a fixed seed. */
final class ShortRun {
  static final int ATTEMPTS = 3;

  private static final long SEED = Long.getLong("levee.seed", 1);
  private static final String ONLY = System.getProperty("levee.faults", "");
  private static final int OPERATIONS_PER_SECOND = 300;

  private final Rig rig;
  private final Rounds rounds;

  ShortRun(Rig rig) {
    this.rig = rig;
    rounds = new Rounds(rig, SEED, OPERATIONS_PER_SECOND);
    assertThat(rounds.warmUp().findings(true)).isEmpty();
  }

  Stream<DynamicTest> tests(List<Fault> faults) {
    return faults.stream()
        .filter(fault -> fault.name().contains(ONLY))
        .map(fault -> DynamicTest.dynamicTest(fault.name(), () -> survive(fault)));
  }

  /**
   * A safety finding fails at once. A missed deadline may be the machine's doing, so it must recur.
   */
  private void survive(Fault fault) {
    Duration length = Duration.ofMillis(fault.traits().contains(Trait.SLOW_TO_BITE) ? 4000 : 1500);
    Outcome outcome;
    int attempt = 0;
    do {
      rig.start();
      outcome = rounds.run(fault, length);
      System.out.println(outcome);
      assertThat(outcome.findings(true)).withFailMessage(outcome::toString).isEmpty();
    } while (!outcome.findings().isEmpty() && ++attempt < ATTEMPTS);
    assertThat(outcome.findings()).withFailMessage(outcome::toString).isEmpty();
  }
}
