package dev.levee.changes;

import java.util.function.Supplier;

/** How one command of a batch ended. */
public sealed interface Outcome<R> {
  /** It was carried out. */
  record Done<R>(R result) implements Outcome<R> {}

  /** It was refused, or could not be committed. */
  record Failed<R>(Throwable reason) implements Outcome<R> {}

  /**
   * A refusal is a {@code refusal} thrown by the decision; anything else is a fault and passes on.
   */
  static <R> Outcome<R> of(Class<? extends RuntimeException> refusal, Supplier<R> decision) {
    try {
      return new Done<>(decision.get());
    } catch (RuntimeException thrown) {
      if (!refusal.isInstance(thrown)) {
        throw thrown;
      }
      return new Failed<>(thrown);
    }
  }
}
