package dev.levee.mysql;

import dev.levee.base.Loop;
import dev.levee.base.Unavailable;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.faulttolerance.api.CircuitBreakerState;
import io.smallrye.faulttolerance.api.TypedGuard;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import jakarta.enterprise.util.TypeLiteral;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import org.eclipse.microprofile.faulttolerance.exceptions.FaultToleranceException;
import org.eclipse.microprofile.faulttolerance.exceptions.TimeoutException;

/**
 * A lane for the reads that clients cause, behind a circuit breaker, a rate limit, a time-out and a
 * bulkhead. Whatever they ask for, MySQL gets no more than these allow.
 */
public final class GuardedLane implements Source {
  private final String name;
  private final Loop loop;
  private final Lane lane;
  private final Primary primary;
  private final TypedGuard<Uni<List<Row>>> guard;
  private volatile CircuitBreakerState breaker = CircuitBreakerState.CLOSED;

  GuardedLane(
      String name,
      Loop loop,
      Lane lane,
      Primary primary,
      int running,
      int perSecond,
      MeterRegistry meters) {
    this.primary = primary;
    this.name = name;
    this.loop = loop;
    this.lane = lane;
    guard =
        TypedGuard.create(new TypeLiteral<Uni<List<Row>>>() {})
            .withDescription(name)
            .withCircuitBreaker()
            .failOn(List.of(Unavailable.class, TimeoutException.class))
            .requestVolumeThreshold(4)
            .failureRatio(0.75)
            .delay(500, ChronoUnit.MILLIS)
            .onStateChange(state -> breaker = state)
            .done()
            .withRateLimit()
            .limit(perSecond)
            .window(1, ChronoUnit.SECONDS)
            .done()
            .withTimeout()
            .duration(Database.TIME_LIMIT.toMillis(), ChronoUnit.MILLIS)
            .done()
            .withBulkhead()
            .limit(running)
            .queueSize(256)
            .done()
            .build();
    Gauge.builder("levee.breaker.open", () -> breaker == CircuitBreakerState.CLOSED ? 0 : 1)
        .tag("lane", name)
        .register(meters);
  }

  @Override
  public Uni<List<Row>> select(Sql query) {
    return loop.call(
        () -> {
          // Now, and not after the bulkhead: the caller has just noted its stamp.
          Sql guarded = primary.guard(query);
          return guard
              .get(() -> lane.execute(guarded))
              .emitOn(loop)
              .onFailure(FaultToleranceException.class)
              .transform(
                  shed -> new Unavailable("MySQL is failing or has all the work it can take."));
        });
  }

  public String name() {
    return name;
  }

  /** {@code closed}, {@code open} or {@code half-open}. */
  public String breaker() {
    return breaker.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
