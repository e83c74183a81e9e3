package dev.levee.changes;

import com.google.common.collect.Lists;
import dev.levee.base.Condition;
import dev.levee.base.Loop;
import dev.levee.base.Unavailable;
import dev.levee.mysql.Database;
import dev.levee.mysql.Lane;
import dev.levee.mysql.MysqlError;
import dev.levee.mysql.Primary;
import dev.levee.mysql.Sql;
import dev.levee.redis.Broadcast;
import dev.levee.redis.Redis;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the triggers and procedures in place. A restore or a table swap can lose them, and without
 * them changes would silently stop reaching the shop. Confined to the {@link Loop}.
 */
@Singleton
public final class Capture {
  /** Told to the other pods, whose connections may all have stayed on the old one. */
  static final String NEW_SERVER = "new-server";

  /** A dump that is being loaded brings its own triggers, and would fail on finding them there. */
  private static final Duration GRACE = Duration.ofSeconds(1);

  private final Routines routines = new Routines();
  private final Loop loop;
  private final Lane lane;
  private final Primary primary;
  private final Broadcast broadcast;
  private final Condition condition = new Condition("Change capture");
  private boolean repairing;

  Capture(Loop loop, Database database, Primary primary, Redis redis) {
    this.loop = loop;
    this.lane = database.chores;
    this.primary = primary;
    this.broadcast = redis.broadcast();
  }

  public @Nullable String problem() {
    return condition.problem();
  }

  /** Creates what is missing, and draws a new epoch if anything was. */
  public Uni<Void> install() {
    return missingProcedures()
        .chain(this::runAll)
        .chain(this::mending)
        .chain(this::runAll)
        .chain(this::vouch);
  }

  /** An inspection has found all in order, whichever pod put it so. */
  void confirmed() {
    if (!repairing) {
      condition.mended();
    }
  }

  void noteFailure(Throwable failure) {
    if (failure instanceof MysqlError error && error.isMissingProcedure()) {
      loop.execute(this::repair);
    }
  }

  /** The server or its triggers are not the ones of the epoch. */
  void repair() {
    if (repairing) {
      return;
    }
    repairing = true;
    loop.background(
        () ->
            vouch()
                .onFailure()
                .recoverWithUni(
                    () -> {
                      condition.failed(
                          "triggers or procedures are missing, so no pod answers from memory until they are back");
                      return tablesAreFree()
                          .chain(() -> loop.sleep(GRACE))
                          .chain(this::tablesAreFree)
                          .chain(this::install);
                    })
                .invoke(condition::mended)
                .onFailure()
                .call(
                    failure -> {
                      condition.failed(
                          "the triggers cannot be put back: " + MysqlError.explain(failure));
                      return loop.sleep(GRACE);
                    })
                .eventually(
                    () -> {
                      repairing = false;
                    }));
  }

  /**
   * Accepts the present identity under a new epoch. It is read first, so a later loss changes it.
   */
  private Uni<Void> vouch() {
    Sql identify =
        Sql.of(
            """
            CALL levee_require_primary_v2(NULL, NULL, NULL);
            CALL levee_identify_v1(@levee_identity);
            SELECT @levee_identity, epoch, drawn_for <> '' AND LOCATE(@@server_uuid, drawn_for) <> 1
              FROM head WHERE drawn_for <> @levee_identity""");
    return lane.execute(identify)
        .call(this::requireComplete)
        .chain(rows -> Loop.inTurn(rows, this::accept));
  }

  /** On a new server, writes wait for every lease to end until those of the old one must have. */
  private Uni<?> accept(Row identity) {
    Sql accept =
        Sql.of(
            """
            CALL levee_require_primary_v2(LEFT(?, 36), 0, NULL);
            CALL levee_draw_epoch_v1(?, ?);
            UPDATE head SET drawn_for = ?""",
            identity.getString(0),
            identity.getLong(1),
            primary.epoch(),
            identity.getString(0));
    if (!identity.getBoolean(2)) {
      return lane.execute(accept);
    }
    broadcast.publish(NEW_SERVER);
    return loop.sleep(Barrier.LONGEST_UNCAPTURED).chain(() -> lane.execute(accept));
  }

  private Uni<?> requireComplete() {
    return missingProcedures()
        .chain(missing -> missing.isEmpty() ? mending() : Uni.createFrom().item(missing))
        .invoke(
            statements -> {
              if (!statements.isEmpty()) {
                throw new Unavailable("Triggers or procedures are missing.");
              }
            });
  }

  private Uni<List<Sql>> missingProcedures() {
    return lane.execute(
            Sql.of(
                "SELECT routine_name FROM information_schema.routines WHERE routine_schema = DATABASE()"))
        .map(rows -> routines.missingProcedures(Lists.transform(rows, row -> row.getString(0))));
  }

  private Uni<List<Sql>> mending() {
    return lane.execute(
            Sql.of(
                "SELECT trigger_name, event_object_table FROM information_schema.triggers WHERE trigger_schema = DATABASE()"))
        .map(
            rows ->
                routines.mending(
                    rows.stream()
                        .collect(
                            Collectors.toMap(row -> row.getString(0), row -> row.getString(1)))));
  }

  private Uni<Void> tablesAreFree() {
    return runAll(
        Lists.transform(routines.tables(), table -> Sql.of("SELECT 1 FROM " + table + " LIMIT 1")));
  }

  private Uni<Void> runAll(List<Sql> statements) {
    return Loop.inTurn(statements, lane::execute);
  }
}
