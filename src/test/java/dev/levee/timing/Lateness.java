package dev.levee.timing;

/** A failure that a busy machine explains. Outside a {@link Timing} test it is like any other. */
public final class Lateness extends AssertionError {
  public Lateness(String message) {
    super(message, null);
  }

  Lateness(Throwable cause) {
    super(cause.getMessage(), cause);
  }
}
