package dev.levee.ops;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import jakarta.inject.Singleton;
import java.util.stream.DoubleStream;

/**
 * Gives the barrier's time a few buckets, from a lone pod's write to one that waits out a lease.
 */
@Singleton
final class Buckets implements MeterFilter {
  private static final double NANOS_PER_MILLI = 1e6;

  @Override
  public DistributionStatisticConfig configure(Meter.Id id, DistributionStatisticConfig config) {
    if (!id.getName().equals("levee.barrier")) {
      return config;
    }
    return DistributionStatisticConfig.builder()
        .serviceLevelObjectives(
            DoubleStream.of(1, 2.5, 5, 10, 25, 50, 100, 250, 500, 600)
                .map(millis -> millis * NANOS_PER_MILLI)
                .toArray())
        .build()
        .merge(config);
  }
}
