package dev.levee.faults;

import static dev.levee.faults.Service.FULL;

import dev.levee.faults.Fault.Scene;
import dev.levee.stack.Proxy;
import dev.levee.stack.RedisCluster;
import dev.levee.stack.RedisSentinels;
import dev.levee.stack.RedisServer;
import dev.levee.stack.Unchecked;
import java.util.List;
import java.util.function.Consumer;

/** Redis is disposable: under each of these, both pods owe their full service. */
final class RedisFaults {
  private RedisFaults() {}

  static List<Fault> standalone(RedisServer redis) {
    return List.of(
        fault("Redis killed", scene -> scene.during(redis::kill, redis::start)),
        fault("Redis frozen", scene -> scene.during(redis::freeze, redis::thaw)),
        fault("Redis flushed", scene -> scene.repeat(() -> redis.call("FLUSHALL"))),
        fault(
            "Redis full",
            scene ->
                scene.during(
                    () ->
                        redis.call(
                            "CONFIG", "SET", "maxmemory-policy", "noeviction", "maxmemory", "1"),
                    () ->
                        redis.call(
                            "CONFIG",
                            "SET",
                            "maxmemory-policy",
                            "allkeys-lru",
                            "maxmemory",
                            "256mb"))),
        fault(
            "Redis restored from an old snapshot",
            scene -> {
              scene.during(() -> redis.call("SAVE"), redis::kill);
              redis.start();
            }),
        fault(
            "pod cut off from Redis",
            scene -> {
              Proxy link = scene.rig().toRedis(scene.victim());
              scene.during(link::silence, link::mend);
            }));
  }

  static List<Fault> of(RedisSentinels redis) {
    return List.of(
        fault(
            "Sentinel fails over from a living master",
            scene -> {
              redis.awaitSettled();
              redis.failOver();
            }),
        fault(
            "Sentinel's master killed",
            scene -> {
              redis.awaitSettled();
              RedisServer master = redis.master();
              master.kill();
              redis.awaitMasterOtherThan(master);
            }),
        fault(
            "first sentinel and master frozen",
            scene -> {
              redis.awaitSettled();
              List<RedisServer> both = List.of(redis.sentinels().get(0), redis.master());
              scene.during(
                  () -> both.forEach(RedisServer::freeze), () -> both.forEach(RedisServer::thaw));
            }));
  }

  static List<Fault> of(RedisCluster redis) {
    RedisServer first = redis.nodes().get(0);
    return List.of(
        fault(
            "Cluster master lost",
            scene -> {
              RedisServer master = redis.masters().get(scene.victim());
              master.kill();
              Unchecked.sleep(scene.length());
              master.start();
              redis.awaitSettled();
            },
            Fault.Trait.SLOW_TO_BITE),
        fault(
            "Cluster's first node frozen",
            scene -> {
              scene.during(first::freeze, first::thaw);
              redis.awaitSettled();
            }),
        fault(
            "Cluster stopped",
            scene -> {
              scene.during(
                  () -> redis.nodes().forEach(RedisServer::kill),
                  () -> redis.nodes().forEach(RedisServer::start));
              redis.awaitSettled();
            }));
  }

  private static Fault fault(String name, Consumer<Scene> action, Fault.Trait... traits) {
    return Fault.of(name, FULL, action, traits);
  }
}
