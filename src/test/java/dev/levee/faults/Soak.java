package dev.levee.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.levee.faults.Rounds.Outcome;
import dev.levee.stack.MySqlServer;
import dev.levee.stack.RedisCluster;
import dev.levee.stack.RedisSentinels;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The long, random run that {@code scripts/soak} starts. It goes on after a finding. */
class Soak {
  private static final Duration LENGTH = Duration.ofMinutes(Long.getLong("levee.minutes", 30));
  private static final int OPERATIONS_PER_SECOND = Integer.getInteger("levee.rate", 700);
  private static final Duration DEFAULT_TTL = Duration.ofHours(1);

  private final long seed = Long.getLong("levee.seed", System.nanoTime());
  private final Random random = new Random(seed);
  private final List<Outcome> outcomes = new ArrayList<>();
  private final List<String> abandoned = new ArrayList<>();
  private Instant quarterEnds = Instant.now();

  @Test
  void thePromisesHold() {
    System.out.println("Seed " + seed);
    Function<Rig, List<Fault>> standalone = rig -> RedisFaults.standalone(rig.redis());
    runQuarter(DEFAULT_TTL, Map.of(), standalone);
    try (RedisSentinels redis = new RedisSentinels()) {
      runQuarter(DEFAULT_TTL, redis.settings(), rig -> RedisFaults.of(redis));
    }
    try (RedisCluster redis = new RedisCluster()) {
      runQuarter(DEFAULT_TTL, redis.settings(), rig -> RedisFaults.of(redis));
    }
    runQuarter(Rig.SHORT_TTL, Map.of(), standalone);

    List<Outcome> unsafe = roundsWithFindings(true);
    List<Outcome> late = roundsWithFindings(false);
    System.out.printf(
        "Seed %d: %d rounds and %d requests. Rounds with safety findings: %d; with liveness findings: %d; abandoned: %d%n",
        seed,
        outcomes.size(),
        outcomes.stream().mapToLong(Outcome::requests).sum(),
        unsafe.size(),
        late.size(),
        abandoned.size());
    assertThat(unsafe).as("rounds with safety findings").isEmpty();
    assertThat(abandoned).as("abandoned rounds").isEmpty();
    assertThat(late).as("rounds with liveness findings").isEmpty();
  }

  private void runQuarter(
      Duration ttl, Map<String, String> settings, Function<Rig, List<Fault>> redisFaults) {
    quarterEnds = quarterEnds.plus(LENGTH.dividedBy(4));
    try (MySqlServer mysql = new MySqlServer();
        Rig rig = new Rig(mysql, ttl, settings)) {
      List<Fault> others = new ArrayList<>(MySqlFaults.of(mysql));
      others.addAll(PodFaults.all());
      Rounds rounds = null;
      while (Instant.now().isBefore(quarterEnds)) {
        Fault fault = draw(redisFaults.apply(rig), others);
        Duration length = Duration.ofMillis(200 + random.nextInt(8000));
        try {
          rig.start();
          if (rounds == null) {
            rounds = new Rounds(rig, random.nextLong(), OPERATIONS_PER_SECOND);
            record(rounds.warmUp());
          }
          record(rounds.run(fault, length));
        } catch (RuntimeException | AssertionError failure) {
          // The history may now lack a write, so the next round starts a new one.
          rounds = null;
          abandoned.add(fault + ": " + failure);
          System.out.printf("%tT ABANDONED %s: %s%n", System.currentTimeMillis(), fault, failure);
        }
      }
    }
  }

  /** The load average helps to tell a slow service from a busy machine. */
  private void record(Outcome outcome) {
    outcomes.add(outcome);
    double load = ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage();
    System.out.printf("%tT load %.1f %s%n", System.currentTimeMillis(), load, outcome);
  }

  private Fault draw(List<Fault> ofRedis, List<Fault> others) {
    Fault redis = ofRedis.get(random.nextInt(ofRedis.size()));
    Fault other = others.get(random.nextInt(others.size()));
    return switch (random.nextInt(3)) {
      case 0 -> redis;
      case 1 -> other;
      default -> other.whileRedisIs(redis);
    };
  }

  private List<Outcome> roundsWithFindings(boolean safety) {
    return outcomes.stream().filter(outcome -> !outcome.findings(safety).isEmpty()).toList();
  }
}
