package dev.levee.changes;

import dev.levee.base.Loop;
import dev.levee.mysql.Database;
import dev.levee.mysql.Lane;
import dev.levee.mysql.Sql;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * This pod's row among the members, whom every write waits for.
 *
 * <p>A silent member is first marked, which stops its polls from renewing its lease, and is deleted
 * only a whole lease later. It may merely have been paused, so it must not stop being waited for
 * while it can still answer from memory. Confined to the {@link Loop}.
 */
@Singleton
public final class Members {
  /** A registered pod. */
  public record Member(long id, boolean marked) {}

  private static final Duration HEARTBEAT = Duration.ofSeconds(1);
  private static final int SILENT_SECONDS = 3;
  private static final Sql SILENT = Sql.of("seen < NOW(3) - INTERVAL ? SECOND", SILENT_SECONDS);

  private final Loop loop;
  private final Lane lane;
  private final Inspector inspector;
  private volatile long self;
  private volatile List<Member> all = List.of();
  private int beatsInARow;
  private long lastBeat;

  Members(Loop loop, Database database, Inspector inspector, MeterRegistry meters) {
    this.inspector = inspector;
    this.loop = loop;
    this.lane = database.log;
    loop.every(HEARTBEAT, this::beat);
    Gauge.builder("levee.members", () -> all.size()).register(meters);
  }

  public long self() {
    return self;
  }

  /** As of the last heartbeat. */
  public List<Member> all() {
    return all;
  }

  /**
   * Redis can be trusted only on the word of a live pod that has seen the tables as they now are.
   * Otherwise nobody may have noticed a restore or a TRUNCATE.
   */
  Uni<Void> join() {
    return lane.execute(
            Sql.of(
                "SELECT 1 FROM members WHERE NOT marked AND NOT (?) AND inspected = ? LIMIT 1",
                SILENT,
                inspector.state()))
        .call(
            alive ->
                alive.isEmpty()
                    ? lane.execute(Sql.of("CALL levee_draw_epoch_v1(NULL, 0)"))
                    : Uni.createFrom().voidItem())
        .chain(this::register)
        .chain(this::beat);
  }

  /** An id is never used twice: a report under it might be taken for the earlier registration's. */
  Uni<Void> register() {
    long id = new SecureRandom().nextLong(1, 1L << 53);
    return lane.execute(Sql.of("INSERT INTO members (id) VALUES (?)", id))
        .invoke(() -> self = id)
        .replaceWithVoid();
  }

  /** Only once the pod has surrendered its lease. */
  public Uni<Void> leave() {
    return loop.call(
        () -> lane.execute(Sql.of("DELETE FROM members WHERE id = ?", self)).replaceWithVoid());
  }

  private Uni<Void> beat() {
    List<Sql> statements = new ArrayList<>();
    statements.add(
        Sql.of(
            "UPDATE members SET seen = NOW(3), inspected = ? WHERE id = ?",
            inspector.state(),
            self));
    long sinceLastBeat = System.nanoTime() - lastBeat;
    if (sinceLastBeat > 2 * HEARTBEAT.toNanos()) {
      beatsInARow = 0;
    }
    // After an outage everyone looks silent, and that says nothing of them.
    if (beatsInARow >= SILENT_SECONDS) {
      statements.add(
          Sql.of(
              "UPDATE members SET marked = TRUE WHERE id <> ? AND NOT marked AND ?", self, SILENT));
    }
    List<Long> marked = all.stream().filter(Member::marked).map(Member::id).toList();
    if (!marked.isEmpty() && sinceLastBeat > Lease.TERM.toNanos()) {
      statements.add(Sql.of("DELETE FROM members WHERE marked AND id IN (?)", marked));
    }
    statements.add(Sql.of("SELECT id, marked FROM members ORDER BY id"));
    return lane.select(Sql.all(statements), row -> new Member(row.getLong(0), row.getBoolean(1)))
        .invoke(
            found -> {
              all = found;
              beatsInARow++;
              lastBeat = System.nanoTime();
            })
        .replaceWithVoid();
  }
}
