package dev.levee.timing;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/**
 * Checks that hold only while the machine keeps up. Never put a price, a count of stock or any
 * other value of the shop in one. A plain {@code await()} that runs out is no lateness, since it
 * may have been waiting for such a value.
 */
public final class Deadline {
  private Deadline() {}

  /** Asserts how long something took, which tier answered, or how many queries it cost. */
  public static void expect(Runnable assertion) {
    try {
      assertion.run();
    } catch (AssertionError missed) {
      throw new Lateness(missed);
    }
  }

  /** Only running out of time is lateness: an assertion that fails in the condition is not. */
  public static void await(Duration limit, Callable<Boolean> condition) {
    try {
      Awaitility.await().atMost(limit).until(condition);
    } catch (ConditionTimeoutException missed) {
      throw new Lateness(missed);
    }
  }
}
