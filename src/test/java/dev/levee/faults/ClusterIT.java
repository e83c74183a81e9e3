package dev.levee.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.MySqlServer;
import dev.levee.stack.Pod;
import dev.levee.stack.RedisCluster;
import dev.levee.stack.RedisServer;
import dev.levee.stack.Reply;
import dev.levee.timing.Deadline;
import dev.levee.timing.Timing;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ClusterIT {
  private final RedisCluster redis = new RedisCluster();
  private final Rig rig = new Rig(MySqlServer.shared(), Rig.SHORT_TTL, redis.settings());

  /** Starting the pods is a trial too: they must work without the cluster, and then find it. */
  @BeforeAll
  void startWhileTheClusterIsDown() {
    redis.awaitSettled();
    redis.nodes().forEach(RedisServer::stop);
    rig.stack.pods().forEach(Pod::launch);
    rig.stack.pods().forEach(Pod::awaitReady);
    rig.get(1, rig.newProduct("without-redis")).send().expect(200);

    redis.nodes().forEach(RedisServer::start);
    redis.awaitSettled();
    assertThat(rig.awaitFullSpeed(Rig.RECOVERY)).isEmpty();
  }

  @AfterAll
  void stop() {
    rig.close();
    redis.close();
  }

  @Test
  @Timing
  void aMultiGetOverAllNodesGivesEachIdItsOwnValue() {
    rig.start();
    List<String> ids = IntStream.range(0, 40).mapToObj(i -> rig.newProduct("spread")).toList();
    String path = "/v1/products?id=" + String.join("&id=", ids);
    rig.http(0).get(path).send().expect(200);
    await()
        .until(
            () ->
                redis.masters().stream()
                        .mapToInt(node -> node.keys("*{product:spread*}").size())
                        .sum()
                    == ids.size());
    assertThat(redis.masters()).allSatisfy(node -> assertThat(node.keys("*spread*")).isNotEmpty());

    Reply reply = rig.http(1).get(path).send().expect(200);

    assertThat(reply.json().getJsonArray("items"))
        .map(item -> ((JsonObject) item).getString("name"))
        .isEqualTo(ids);
    Deadline.expect(() -> assertThat(reply.cacheStatus()).contains("detail=redis"));
  }

  @TestFactory
  Stream<DynamicTest> thePromisesHold() {
    return new ShortRun(rig.start()).tests(RedisFaults.of(redis));
  }
}
