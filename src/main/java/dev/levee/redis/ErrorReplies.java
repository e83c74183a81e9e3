package dev.levee.redis;

import dev.levee.base.Condition;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.impl.types.ErrorType;
import java.time.Duration;
import java.util.Locale;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** What a Redis that is up refuses to do. Its callers go on without it, so nothing else shows. */
final class ErrorReplies {
  /** Other commands go on succeeding meanwhile, so only a silence says that it is over. */
  private static final Duration REMEMBERED = Duration.ofSeconds(30);

  private static final Logger LOG = Logger.getLogger(ErrorReplies.class);

  private final Condition condition = new Condition("Redis");
  private final Counter count;
  private long lastAt;
  private boolean slotsKeptApart;

  ErrorReplies(MeterRegistry meters) {
    count = meters.counter("levee.redis.errors");
  }

  /** Only the error's code is kept: the rest may quote a key or a value. */
  void note(Request request, ErrorType error) {
    count.increment();
    if (error.is("CROSSSLOT")) {
      if (!slotsKeptApart) {
        LOG.info(
            "Redis refuses keys of several slots in one command, so Levee now sends them apart");
      }
      slotsKeptApart = true;
      return;
    }

    lastAt = System.nanoTime();
    condition.failed(
        "it answers %s with %s"
            .formatted(
                request.command().toString().toUpperCase(Locale.ROOT),
                error.toString().replaceFirst("(?s)[^A-Z].*", "")));
  }

  /** Whether a cluster hides behind the one endpoint, as with serverless Redis. */
  boolean slotsKeptApart() {
    return slotsKeptApart;
  }

  void forgetOld() {
    if (System.nanoTime() - lastAt > REMEMBERED.toNanos()) {
      condition.mended();
    }
  }

  long count() {
    return (long) count.count();
  }

  @Nullable String problem() {
    return condition.problem();
  }
}
