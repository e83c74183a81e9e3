package dev.levee.mysql;

import jakarta.inject.Singleton;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The server that the pod takes for the primary, and the proof that it still is.
 *
 * <p>A deposed primary may go on answering, and not be read-only: only its commits block. So the
 * pod believes a server for {@link #TRUSTED} after it began a commit there, and a new primary
 * acknowledges nothing sooner than that. An address can also move while connections stay behind, so
 * every read and commit names the server that it expects. Confined to the {@link Loop}.
 */
@Singleton
public final class Primary {
  /** Below the second within which any writer's change shows. */
  public static final Duration TRUSTED = Duration.ofMillis(850);

  private static final int PULSE_ROWS = 1024;

  private final int pulseRow = new SecureRandom().nextInt(PULSE_ROWS);
  private @Nullable String server;
  private long epoch;
  private long pulsedAt = System.nanoTime() - TRUSTED.toNanos();
  private long moves;
  private Runnable onMove = () -> {};

  /** The server's UUID, or null while the pod follows none. */
  public @Nullable String server() {
    return server;
  }

  /** The last epoch that the pod has followed. */
  public long epoch() {
    return epoch;
  }

  public void follow(String uuid, long itsEpoch) {
    server = uuid;
    epoch = itsEpoch;
  }

  public void onMove(Runnable listener) {
    onMove = listener;
  }

  /** A connection has led to this server. Answers whether the pod has had to give up another. */
  public boolean found(String uuid) {
    if (server == null || server.equals(uuid)) {
      return false;
    }
    server = null;
    pulsedAt = System.nanoTime() - TRUSTED.toNanos();
    moves++;
    onMove.run();
    return true;
  }

  /** A commit that began at this time has succeeded on the server. */
  public void pulsed(String uuid, long start) {
    if (uuid.equals(server)) {
      pulsedAt = start;
    }
  }

  /** The arguments of {@code levee_require_primary}, which commits unless the pod lately has. */
  public Sql proof() {
    return proof(System.nanoTime() - pulsedAt >= TRUSTED.toNanos());
  }

  /** Commits, if this is the primary. */
  public Sql pulse() {
    return require(proof(true));
  }

  /** The query, which only the primary will answer. */
  Sql guard(Sql query) {
    return Sql.all(List.of(require(proof()), query));
  }

  /** A connection from before the last move may lead to the old server. */
  long moves() {
    return moves;
  }

  private Sql proof(boolean commits) {
    return Sql.of("?, ?, ?", server, epoch, commits ? pulseRow : null);
  }

  private static Sql require(Sql proof) {
    return Sql.of("CALL levee_require_primary_v2(?)", proof);
  }
}
