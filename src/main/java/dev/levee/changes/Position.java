package dev.levee.changes;

/** A place in the change log. Places in different epochs cannot be compared. */
public record Position(long epoch, long seq) {
  public boolean reaches(Position other) {
    return epoch == other.epoch && seq >= other.seq;
  }
}
