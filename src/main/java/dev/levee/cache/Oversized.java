package dev.levee.cache;

/**
 * A document was too large for its share of a batch, and only its size has come. Whoever still
 * wants it asks for it whole. No client sees this.
 */
public final class Oversized extends RuntimeException {
  private final int bytes;

  public Oversized(int bytes) {
    super(null, null, false, false);
    this.bytes = bytes;
  }

  int bytes() {
    return bytes;
  }
}
