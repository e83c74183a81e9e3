package dev.levee.faults;

import dev.levee.faults.Finding.Rule;
import dev.levee.stack.Reply;
import java.time.Duration;
import java.util.Optional;

/** What a pod still owes its clients during a fault. */
enum Service {
  /** Every request succeeds, and no answer is stale. */
  FULL,
  /** Writes may get 503. */
  READS,
  /** What the pod has read before is served, perhaps marked stale. The rest may get 503. */
  KNOWN_READS,
  /** Anything may get 503, since the pod has had to forget what it knew. */
  REFUSALS,
  /** The pod is dead or frozen. */
  NONE;

  static final Duration DEADLINE = Duration.ofSeconds(2);

  enum Request {
    READINESS,
    KNOWN_READ,
    READ,
    WRITE
  }

  /**
   * A request and its reply; {@code proper} says that a healthy pod could have given that status.
   */
  record Exchange(int pod, Request request, String label, Reply reply, boolean proper) {}

  static boolean isStale(Reply reply) {
    return reply.cacheStatus().contains("detail=stale");
  }

  Optional<Finding> judge(Exchange exchange) {
    Reply reply = exchange.reply();
    boolean probe = exchange.request() == Request.READINESS;
    boolean refused = reply.status() == 503 && (probe || !reply.header("Retry-After").isEmpty());
    if (!exchange.proper() && !refused && reply.status() != Reply.NO_ANSWER) {
      return finding(Rule.WELL_FORMED, exchange);
    }
    boolean answered = exchange.proper() || refused && mayRefuse(exchange.request());
    boolean freshEnough = !isStale(reply) || compareTo(KNOWN_READS) >= 0;
    return this == NONE || answered && freshEnough && reply.took().compareTo(DEADLINE) <= 0
        ? Optional.empty()
        : finding(Rule.AVAILABLE, exchange);
  }

  private boolean mayRefuse(Request request) {
    return switch (request) {
      case READINESS -> false;
      case KNOWN_READ -> compareTo(REFUSALS) >= 0;
      case READ -> compareTo(KNOWN_READS) >= 0;
      case WRITE -> compareTo(READS) >= 0;
    };
  }

  private Optional<Finding> finding(Rule rule, Exchange exchange) {
    return Optional.of(
        new Finding(
            rule,
            exchange.reply().began(),
            "pod %d owed %s, and %s got %s"
                .formatted(exchange.pod(), this, exchange.label(), exchange.reply())));
  }
}
