package dev.levee.changes;

import dev.levee.mysql.Primary;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** What this pod knows of the change log. Any thread may read it; the {@link Loop} keeps it. */
@Singleton
public final class ChangeLog {
  /** Told on the loop, before the pod reports or renews its lease. */
  public interface Listener {
    default void changed(Kind kind, String id) {}

    /** Any key of the kind may have changed, or come into being. */
    default void changedAll(Kind kind) {}

    /** Any key of the kind may have changed or gone, but none has come into being. */
    default void rewroteAll(Kind kind) {}

    /** Nothing that was cached may be used again, not even as a stale copy. */
    default void epochEnded() {}
  }

  private final Lease lease = new Lease(System::nanoTime);
  private final List<Listener> listeners = new CopyOnWriteArrayList<>();
  private volatile long uncachedUntil = System.nanoTime();
  private volatile Stamps stamps = new Stamps(Position.NOWHERE);

  /**
   * Whether chores may act on the tables: the server is the primary, and no restore is under way.
   * That can hold without the lease, while a table cannot be cached.
   */
  public boolean isInOrder() {
    return lease.isHeld() || System.nanoTime() - uncachedUntil < 0;
  }

  void foundInOrderButUncached(long inspectionStart) {
    uncachedUntil = inspectionStart + Primary.TRUSTED.toNanos();
  }

  public Lease lease() {
    return lease;
  }

  public Stamps stamps() {
    return stamps;
  }

  public void listen(Listener listener) {
    listeners.add(listener);
  }

  /** Spares the pod a poll for its own commit, if that comes next in the log. */
  void applyOwn(Receipt receipt) {
    Receipt.Step own = receipt.own();
    if (own != null && own.from().equals(stamps.applied())) {
      apply(own.commit());
    }
  }

  /** Passes over a commit that the pod applied while a poll was under way. */
  void apply(Commit commit) {
    if (commit.seq() <= stamps.applied().seq()) {
      return;
    }
    for (Commit.Change change : commit.changes()) {
      if (change.id().isEmpty()) {
        stamps.recordAll(change.kind(), commit.seq());
        for (Listener listener : listeners) {
          if (change.mayBeNew()) {
            listener.changedAll(change.kind());
          } else {
            listener.rewroteAll(change.kind());
          }
        }
      } else {
        stamps.record(change.kind(), change.id(), commit.seq());
        listeners.forEach(listener -> listener.changed(change.kind(), change.id()));
      }
    }
    stamps.advance(commit.seq());
  }

  /** The log that the pod has followed is no longer the shop's. */
  void abandon() {
    lease.revoke();
    restartAt(Position.NOWHERE);
  }

  /** Goes on from a place that does not follow from the last one. */
  void restartAt(Position start) {
    long ended = stamps.epoch();
    stamps = new Stamps(start);
    if (ended != 0 && ended != start.epoch()) {
      listeners.forEach(Listener::epochEnded);
    }
    for (Kind kind : Kind.values()) {
      listeners.forEach(listener -> listener.changedAll(kind));
    }
  }
}
