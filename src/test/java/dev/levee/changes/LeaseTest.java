package dev.levee.changes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.levee.mysql.Primary;
import org.junit.jupiter.api.Test;

class LeaseTest {
  private static final long TERM = Lease.TERM.toNanos();

  // The monotonic clock may start anywhere, and wrap.
  private long now = Long.MAX_VALUE - TERM / 2;
  private final Lease lease = new Lease(() -> now);

  @Test
  void isNotHeldBeforeTheFirstPoll() {
    assertThat(lease.isHeld()).isFalse();
  }

  @Test
  void runsFromTheStartOfThePoll() {
    long start = now;
    now += TERM - 1;
    lease.renew(start, start);
    assertThat(lease.isHeld()).isTrue();
    now += 1;
    assertThat(lease.isHeld()).isFalse();
  }

  @Test
  void cannotBeRenewedOnceSurrendered() {
    lease.surrender();
    lease.renew(now, now);
    assertThat(lease.isHeld()).isFalse();
  }

  @Test
  void anEarlierPollDoesNotShortenIt() {
    lease.renew(now, now);
    lease.renew(now - 2 * TERM, now);
    assertThat(lease.isHeld()).isTrue();
  }

  @Test
  void endsWithTheTrustInTheLastInspectionHoweverThePollsGo() {
    long inspection = now;
    now += Primary.TRUSTED.toNanos() - 1;
    lease.renew(now, inspection);
    assertThat(lease.isHeld()).isTrue();

    now += 1;
    lease.renew(now, inspection);
    assertThat(lease.isHeld()).isFalse();
  }

  @Test
  void isRevokedUntilItIsRenewed() {
    lease.renew(now, now);
    lease.revoke();
    assertThat(lease.isHeld()).isFalse();

    now += 1;
    lease.renew(now, now);
    assertThat(lease.isHeld()).isTrue();
  }
}
