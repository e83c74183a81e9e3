package dev.levee.faults;

import static dev.levee.faults.Fault.Trait.SLOW_TO_BITE;
import static dev.levee.faults.Fault.Trait.STOPS_PODS;
import static dev.levee.faults.Service.FULL;
import static dev.levee.faults.Service.KNOWN_READS;
import static dev.levee.faults.Service.NONE;
import static dev.levee.faults.Service.READS;
import static org.awaitility.Awaitility.await;

import dev.levee.faults.Fault.Scene;
import dev.levee.stack.Pod;
import dev.levee.stack.Proxy;
import dev.levee.stack.ShiftedClock;
import dev.levee.stack.Unchecked;
import java.time.Duration;
import java.util.List;

/** A silent pod may hold row locks for a moment, so the other pod's writes may be refused. */
final class PodFaults {
  /** A new pod takes half of the traffic for this long before it must take all. */
  private static final Duration MIN_READY = Duration.ofSeconds(1);

  private PodFaults() {}

  static List<Fault> all() {
    return List.of(
        Fault.of("pod killed", NONE, FULL, PodFaults::kill),
        Fault.of(
            "pod frozen",
            NONE,
            READS,
            scene -> scene.during(scene.pod()::freeze, scene.pod()::thaw),
            SLOW_TO_BITE),
        Fault.of("pod cut off from MySQL", KNOWN_READS, READS, scene -> cutOff(scene, false)),
        Fault.of(
            "pod cut off from both servers",
            KNOWN_READS,
            READS,
            scene -> cutOff(scene, true),
            SLOW_TO_BITE),
        Fault.of("pod's clock a day ahead", FULL, PodFaults::misdate),
        Fault.of("rolling restart", FULL, PodFaults::roll, STOPS_PODS));
  }

  private static void kill(Scene scene) {
    scene.pod().kill();
    restart(scene.rig(), scene.victim());
  }

  private static void misdate(Scene scene) {
    ShiftedClock clock = scene.rig().clock(scene.victim());
    scene.during(() -> clock.set(Duration.ofHours(25)), () -> clock.set(Duration.ZERO));
  }

  private static void cutOff(Scene scene, boolean fromRedisToo) {
    Proxy mysql = scene.rig().toMySql(scene.victim());
    List<Proxy> links =
        fromRedisToo ? List.of(mysql, scene.rig().toRedis(scene.victim())) : List.of(mysql);
    scene.during(() -> links.forEach(Proxy::silence), () -> links.forEach(Proxy::mend));
  }

  /** As in Kubernetes, a pod gets requests until it is seen not to be ready. */
  private static void roll(Scene scene) {
    for (int number = 0; number < Rig.PODS; number++) {
      Pod pod = scene.rig().pod(number);
      pod.terminate();
      await()
          .pollInterval(Duration.ofMillis(10))
          .atMost(Duration.ofSeconds(60))
          .until(() -> !pod.isReady());
      restart(scene.rig(), number);
      Unchecked.sleep(MIN_READY);
    }
  }

  private static void restart(Rig rig, int pod) {
    rig.withdrawn.add(pod);
    rig.pod(pod).awaitExit();
    rig.pod(pod).start();
    rig.withdrawn.remove(pod);
  }
}
