package dev.levee.checkout;

import java.util.Locale;

/** Where a reservation stands. */
enum Status {
  HELD,
  CONFIRMED,
  FULFILLED,
  CANCELLED,
  EXPIRED;

  /** Whether a reservation may go from here to there. A late payment confirms an expired one. */
  boolean leadsTo(Status next) {
    return switch (next) {
      case HELD -> false;
      case CONFIRMED -> this == HELD || this == EXPIRED;
      case FULFILLED -> this == CONFIRMED;
      case CANCELLED -> this == HELD || this == CONFIRMED || this == EXPIRED;
      case EXPIRED -> this == HELD;
    };
  }

  /** Whether its units count as reserved. */
  boolean isLive() {
    return this == HELD || this == CONFIRMED;
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
