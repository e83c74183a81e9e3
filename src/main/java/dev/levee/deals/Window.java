package dev.levee.deals;

import dev.levee.changes.Kind;
import dev.levee.changes.Stamps;
import java.util.List;

/** The part of a slot's line-up that one page shows. */
record Window(long slot, long offset, int size) {
  /** The offers in a window, and how many the whole slot has. */
  record View(int total, List<Offer> offers) {}

  View of(List<Offer> lineup) {
    int from = (int) Math.min(offset, lineup.size());
    return new View(
        lineup.size(), List.copyOf(lineup.subList(from, Math.min(from + size, lineup.size()))));
  }

  static long required(Stamps stamps, long slot) {
    return stamps.required(Kind.SLOT, Long.toString(slot));
  }
}
