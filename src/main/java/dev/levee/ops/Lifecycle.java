package dev.levee.ops;

import dev.levee.base.Fatal;
import dev.levee.base.Loop;
import dev.levee.base.Unavailable;
import dev.levee.cache.Caches;
import dev.levee.changes.Capture;
import dev.levee.changes.ChangeLog;
import dev.levee.changes.Follower;
import dev.levee.changes.Members;
import dev.levee.deals.Slots;
import dev.levee.mysql.Migrations;
import dev.levee.mysql.MysqlError;
import dev.levee.mysql.SqlFault;
import dev.levee.redis.Redis;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Future;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * Starts and stops the pod. Its ports open only after this, so a pod that answers at all has its
 * schema, its lease and its hot keys, and from then on it stays ready whatever happens to the
 * servers.
 */
@Singleton
final class Lifecycle {
  /** After the features, which must be listening before the log is followed. */
  private static final int LAST = 10_000;

  private static final Duration LEASE_PATIENCE = Duration.ofSeconds(10);
  private static final Duration REDIS_PATIENCE = Duration.ofMillis(1500);
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Loop loop;
  private final Members members;

  Lifecycle(Loop loop, Members members) {
    this.loop = loop;
    this.members = members;
  }

  void start(
      @Observes @Priority(LAST) StartupEvent event,
      Migrations migrations,
      Capture capture,
      Follower follower,
      ChangeLog log,
      Redis redis,
      Slots slots,
      Caches caches) {
    // Levee keeps nothing in thread-locals, and carrying them through each operator slows every
    // hit.
    Infrastructure.clearInterceptors();
    Future<Void> redisTried = UniHelper.toFuture(redis.connect(REDIS_PATIENCE));
    migrations.apply();
    Uni<Void> steps =
        loop.call(
            () ->
                persistently(capture::install)
                    .chain(() -> persistently(follower::start))
                    .chain(() -> lease(log))
                    .chain(() -> persistently(slots::agree))
                    .invoke(loop::start)
                    .chain(() -> UniHelper.toUni(redisTried))
                    .chain(caches::warm));
    try {
      steps.await().atMost(PATIENCE);
    } catch (Unavailable | SqlFault failure) {
      throw Fatal.stop(
          "MySQL: "
              + MysqlError.explain(failure).replaceFirst("\\.$", "")
              + ". "
              + Migrations.remedy(failure instanceof MysqlError error ? error.code() : 0));
    }
  }

  void stop(@Observes ShutdownEvent event, ChangeLog log) {
    log.lease().surrender();
    loop.stop();
    // Spares the other pods' writes a few seconds of waiting for this one. It is not needed for
    // safety.
    members.leave().onFailure().recoverWithNull().await().atMost(PATIENCE);
  }

  /** Pods that start together wait for each other's locks. */
  private Uni<Void> persistently(Supplier<Uni<Void>> step) {
    return Uni.createFrom()
        .deferred(step::get)
        .onFailure()
        .call(() -> loop.sleep(Duration.ofMillis(200)))
        .onFailure()
        .retry()
        .atMost(4);
  }

  /** A pod without the lease is slow but right, so it starts in the end regardless. */
  private Uni<Void> lease(ChangeLog log) {
    long deadline = System.nanoTime() + LEASE_PATIENCE.toNanos();
    return Loop.repeat(
        () ->
            loop.sleep(Duration.ofMillis(2))
                .map(ignored -> !log.lease().isHeld() && System.nanoTime() - deadline < 0));
  }
}
