package dev.levee.stack;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Lets set-up code run inside lambdas: a checked exception fails the test like any other. */
public final class Unchecked {
  /** A step that returns nothing. */
  public interface Step {
    void run() throws Exception;
  }

  private Unchecked() {}

  public static <T> T get(Callable<T> step) {
    try {
      return step.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  public static void run(Step step) {
    get(
        () -> {
          step.run();
          return null;
        });
  }

  public static void sleep(Duration time) {
    run(() -> Thread.sleep(Math.max(0, time.toMillis())));
  }
}
