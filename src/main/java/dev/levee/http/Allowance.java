package dev.levee.http;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jboss.logging.Logger;

/**
 * Bytes that all connections share for one purpose. When they take more, some are closed: anonymous
 * ones before the shop's own, then any that has a quarter of it all, then the slowest, which have
 * kept the most bytes waiting for the longest.
 */
final class Allowance {
  /** A share as it was at one moment, since other event loops go on while shares are sorted. */
  private record Candidate(Share share, boolean trusted, boolean modest, double byteNanos) {}

  private static final Logger LOG = Logger.getLogger(Allowance.class);
  private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

  /** So that a burst ranks by its size, though none of it has waited yet. */
  private static final long SHORTEST_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private static final Comparator<Candidate> FIRST_TO_CLOSE =
      Comparator.comparing(Candidate::trusted)
          .thenComparing(Candidate::modest)
          .thenComparingDouble(candidate -> -candidate.byteNanos());

  private final String purpose;
  private final long most;
  private final AtomicLong closingBytes;
  private final Set<Share> shares = new HashSet<>();
  private long total;
  private long warnedAt = System.nanoTime() - QUIET_NANOS;

  /** {@code closingBytes} takes over the share of a connection that is to close, until it has. */
  Allowance(String purpose, long most, AtomicLong closingBytes) {
    this.purpose = purpose;
    this.most = most;
    this.closingBytes = closingBytes;
  }

  Share shareOf(ClientConnection connection) {
    return new Share(connection);
  }

  private synchronized void resize(Share share, long bytes) {
    long growth = bytes - share.bytes;
    if (share.bytes == 0) {
      share.progress();
    }
    share.bytes = bytes;
    if (share.forfeited) {
      closingBytes.addAndGet(growth);
      return;
    }
    total += growth;
    if (bytes == 0) {
      shares.remove(share);
    } else {
      shares.add(share);
    }
    if (total > most) {
      closeSlowest();
    }
  }

  /** Frees an eighth more than it must, so that a flood does not cause a sort for each request. */
  private void closeSlowest() {
    long now = System.nanoTime();
    if (now - warnedAt >= QUIET_NANOS) {
      warnedAt = now;
      LOG.warnf("Closing the slowest clients: %s take over %d KB", purpose, most / 1024);
    }
    List<Candidate> candidates =
        shares.stream().map(share -> share.candidate(now)).sorted(FIRST_TO_CLOSE).toList();
    for (Candidate candidate : candidates) {
      if (total <= (candidate.trusted() ? most : most - most / 8)) {
        return;
      }
      Share share = candidate.share();
      shares.remove(share);
      share.forfeited = true;
      total -= share.bytes;
      closingBytes.addAndGet(share.bytes);
      share.connection.close();
    }
  }

  /** What one connection holds. Only its event loop calls this. */
  final class Share {
    private final ClientConnection connection;
    private long bytes;
    private boolean forfeited;
    private volatile long progressedAt;

    private Share(ClientConnection connection) {
      this.connection = connection;
    }

    long bytes() {
      return bytes;
    }

    /** Takes no lock unless the amount changes, which it does not for a hit. */
    void hold(long amount) {
      if (amount != bytes) {
        resize(this, amount);
      }
    }

    /** The oldest thing that it held is done with, so the connection is no longer slow. */
    void progress() {
      progressedAt = System.nanoTime();
    }

    private Candidate candidate(long now) {
      double waited = Math.max(SHORTEST_WAIT_NANOS, now - progressedAt);
      return new Candidate(this, connection.isTrusted(), bytes <= most / 4, bytes * waited);
    }
  }
}
