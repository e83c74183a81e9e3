package dev.levee.timing;

import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/** Reports the {@link Lateness} of a {@link Timing} test as a {@link MissedDeadline}. */
final class TimingExtension implements TestExecutionExceptionHandler {
  @Override
  public void handleTestExecutionException(ExtensionContext context, Throwable failure)
      throws Throwable {
    Throwable cause = failure;
    while (cause instanceof CompletionException) {
      cause = cause.getCause();
    }
    // A suppressed failure, such as a background writer's, may be a wrong value.
    boolean alone = failure.getSuppressed().length == 0;
    throw alone && cause instanceof Lateness lateness ? new MissedDeadline(lateness) : failure;
  }
}
