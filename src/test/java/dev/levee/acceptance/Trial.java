package dev.levee.acceptance;

import java.util.Locale;

/** The size of the large trials, and what they saw. */
final class Trial {
  private static final boolean FULL = Boolean.getBoolean("levee.full");

  private Trial() {}

  static int size(int quick, int full) {
    return FULL ? full : quick;
  }

  static void report(String format, Object... figures) {
    System.out.println("trial: " + String.format(Locale.ROOT, format, figures));
  }
}
