package dev.levee.changes;

/** A place in the change log. Places in different epochs cannot be compared. */
public record Position(long epoch, long seq) {
  /** Of a pod that follows no log. What it loads then is never served from a cache. */
  public static final Position NOWHERE = new Position(0, 0);

  public boolean reaches(Position other) {
    return epoch == other.epoch && seq >= other.seq;
  }
}
