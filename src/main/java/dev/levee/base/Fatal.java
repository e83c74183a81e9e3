package dev.levee.base;

import org.jboss.logging.Logger;

/** Refuses to start with one line that names the cause and the remedy, and no stack trace. */
public final class Fatal {
  private Fatal() {}

  /** Never returns: the return type lets a caller write {@code throw}. */
  public static Error stop(String causeAndRemedy) {
    Logger.getLogger("dev.levee")
        .fatal("Levee cannot start: " + causeAndRemedy.replaceAll("\\s+", " "));
    Runtime.getRuntime().halt(1);
    return new AssertionError(causeAndRemedy);
  }
}
