package dev.levee.timing;

/** The one failure that earns a rerun: a {@link Timing} test was late, and nothing else. */
final class MissedDeadline extends AssertionError {
  MissedDeadline(Lateness cause) {
    super(cause.getMessage(), cause);
  }
}
