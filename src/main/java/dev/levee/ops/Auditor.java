package dev.levee.ops;

import dev.levee.base.Loop;
import dev.levee.base.Settings;
import dev.levee.cache.Caches;
import dev.levee.cache.Sampler;
import dev.levee.changes.Writes;
import dev.levee.checkout.ReservedAudit;
import dev.levee.mysql.Database;
import dev.levee.mysql.Source;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.List;
import org.jboss.logging.Logger;

/**
 * Compares a few cached entries with MySQL, and the counts of reserved units with the reservations,
 * and repairs those that differ. None ever should.
 */
@Singleton
final class Auditor {
  private static final Logger LOG = Logger.getLogger(Auditor.class);

  private final Caches caches;
  private final Source source;
  private final Writes writes;
  private final Counter checked;
  private final Counter mismatches;
  private int turn;

  Auditor(
      Loop loop,
      Caches caches,
      Database database,
      Writes writes,
      ReservedAudit reserved,
      Settings settings,
      MeterRegistry meters) {
    this.caches = caches;
    this.source = database.audit;
    this.writes = writes;
    checked = meters.counter("levee.audit.checked");
    mismatches = meters.counter("levee.audit.mismatches");
    if (!settings.auditInterval.isZero()) {
      loop.every(
          settings.auditInterval,
          () -> audit().chain(reserved::step).invoke(this::reportCounts).replaceWithVoid());
    }
  }

  long checked() {
    return (long) checked.count();
  }

  long mismatches() {
    return (long) mismatches.count();
  }

  private void reportCounts(List<String> wrong) {
    mismatches.increment(wrong.size());
    if (!wrong.isEmpty()) {
      LOG.warnf(
          "%d products' reserved units differed from their reservations, and have been put right. Something other than Levee writes to its private tables.",
          wrong.size());
    }
  }

  private Uni<Void> audit() {
    Sampler<?> sampler = caches.samplers().get(Math.floorMod(turn++, caches.samplers().size()));
    return sampler
        .check(source)
        .chain(
            findings -> {
              checked.increment(findings.checked());
              mismatches.increment(findings.wrong().size());
              if (!findings.wrong().isEmpty()) {
                LOG.warnf(
                    "%d cached %s entries differed from MySQL. Something changes rows without firing triggers; flush after it.",
                    findings.wrong().size(), sampler.kind().label());
              }
              return Loop.inTurn(findings.wrong(), id -> writes.announce(sampler.kind(), id));
            });
  }
}
