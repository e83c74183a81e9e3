package dev.levee.faults;

import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class FaultSuiteIT {
  @TestFactory
  Stream<DynamicTest> thePromisesHold() {
    Rig rig = Rig.shared();
    ShortRun run = new ShortRun(rig);
    return Stream.of(
            RedisFaults.standalone(rig.redis()), MySqlFaults.of(rig.mysql()), PodFaults.all())
        .flatMap(run::tests);
  }
}
