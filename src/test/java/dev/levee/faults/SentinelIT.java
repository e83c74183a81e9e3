package dev.levee.faults;

import static org.awaitility.Awaitility.await;

import dev.levee.stack.MySqlServer;
import dev.levee.stack.RedisSentinels;
import dev.levee.stack.Unchecked;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SentinelIT {
  private final RedisSentinels redis = new RedisSentinels();
  private final Rig rig = new Rig(MySqlServer.shared(), Rig.SHORT_TTL, redis.settings());

  @AfterAll
  void stop() {
    rig.close();
    redis.close();
  }

  @TestFactory
  Stream<DynamicTest> thePromisesHold() {
    return Stream.concat(
        new ShortRun(rig.start()).tests(RedisFaults.of(redis)),
        Stream.of(
            DynamicTest.dynamicTest("new entries land on the new master", this::entriesFollow)));
  }

  private void entriesFollow() {
    // The thawed sentinel may still be failing over, so each try has a new product.
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              String product = rig.newProduct("after-failover");
              rig.get(0, product).send().expect(200);
              // The reader does not wait for the entry to be stored.
              Unchecked.sleep(Duration.ofMillis(200));
              return redis.master().keys("*{product:" + product + "}").size() == 1;
            });
  }
}
