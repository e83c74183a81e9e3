package dev.levee.ops;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.levee.base.Loop;
import dev.levee.cache.Caches;
import dev.levee.changes.ChangeLog;
import dev.levee.changes.Follower;
import dev.levee.changes.Members;
import dev.levee.changes.Position;
import dev.levee.checkout.Checkout;
import dev.levee.http.Json;
import dev.levee.http.SigningKeys;
import dev.levee.mysql.Database;
import dev.levee.redis.Redis;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** What this pod knows of itself and its fellows. It holds no personal data. */
@Singleton
final class PodStatus {
  private static final Duration PATIENCE = Duration.ofMillis(500);

  private final Loop loop;
  private final ChangeLog log;
  private final Follower follower;
  private final Members members;
  private final Redis redis;
  private final SigningKeys keys;
  private final Database database;
  private final Caches caches;
  private final Auditor auditor;
  private final Checkout checkout;

  PodStatus(
      Loop loop,
      ChangeLog log,
      Follower follower,
      Members members,
      Redis redis,
      SigningKeys keys,
      Database database,
      Caches caches,
      Auditor auditor,
      Checkout checkout) {
    this.loop = loop;
    this.log = log;
    this.follower = follower;
    this.members = members;
    this.redis = redis;
    this.keys = keys;
    this.database = database;
    this.caches = caches;
    this.auditor = auditor;
    this.checkout = checkout;
  }

  /** Answers in an outage too. */
  Uni<ObjectNode> read() {
    return loop.within(PATIENCE, "", checkout.overdueHolds())
        .onFailure()
        .recoverWithNull()
        .map(overdue -> known().put("overdueHolds", overdue));
  }

  /** All that takes no query. */
  ObjectNode known() {
    Position applied = log.stamps().applied();
    ObjectNode status =
        Json.object().put("member", members.self()).put("epoch", Long.toString(applied.epoch()));
    ArrayNode pods = status.putArray("members");
    members
        .all()
        .forEach(member -> pods.addObject().put("id", member.id()).put("marked", member.marked()));
    ObjectNode lease = status.putObject("lease").put("held", log.lease().isHeld());
    Optional.ofNullable(follower.problem()).ifPresent(problem -> lease.put("problem", problem));
    status
        .putObject("log")
        .put("applied", applied.seq())
        .put("head", follower.head())
        .put("lag", follower.lag());
    ObjectNode cache =
        status.putObject("redis").put("up", redis.isUp()).put("errors", redis.errorReplies());
    Optional.ofNullable(redis.problem()).ifPresent(problem -> cache.put("problem", problem));
    ObjectNode jwks = status.putObject("jwks");
    Optional.ofNullable(keys.problem()).ifPresent(problem -> jwks.put("problem", problem));
    ObjectNode breakers = status.putObject("breakers");
    Stream.of(database.loads, database.lists, database.queries)
        .forEach(lane -> breakers.put(lane.name(), lane.breaker()));
    ObjectNode filters = status.putObject("filters");
    caches
        .filters()
        .forEach(
            (kind, state) ->
                filters
                    .putObject(kind.label())
                    .put("state", state.ready() ? "ready" : "building")
                    .put("ids", state.ids())
                    .put("capacity", state.capacity()));
    status
        .putObject("audit")
        .put("checked", auditor.checked())
        .put("mismatches", auditor.mismatches());
    return status;
  }
}
