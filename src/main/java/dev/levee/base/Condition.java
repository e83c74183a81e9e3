package dev.levee.base;

import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Something that can go wrong for a while. It logs when it does and when it mends, not each
 * failure.
 */
public final class Condition {
  private static final Logger LOG = Logger.getLogger("dev.levee");
  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final String subject;
  private volatile @Nullable String problem;
  private boolean announced;
  private long announcedAt = System.nanoTime() - QUIET_NANOS;

  public Condition(String subject) {
    this.subject = subject;
  }

  public void failed(String why) {
    problem = why;
    // Under overload, failures and successes alternate.
    if (!announced && System.nanoTime() - announcedAt >= QUIET_NANOS) {
      announced = true;
      announcedAt = System.nanoTime();
      LOG.warnf("%s: %s", subject, why);
    }
  }

  public void mended() {
    problem = null;
    if (announced) {
      announced = false;
      LOG.infof("%s: back to normal", subject);
    }
  }

  public @Nullable String problem() {
    return problem;
  }
}
