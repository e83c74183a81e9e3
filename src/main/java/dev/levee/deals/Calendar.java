package dev.levee.deals;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSortedMap;
import java.util.Map;

/**
 * How time is cut into slots. A slot is named by the second at which it starts. Slots are counted
 * from the Unix epoch, so the first after a change of length may be short.
 *
 * @param lengths in seconds, by the second from which each holds. The first holds from 0
 */
record Calendar(ImmutableSortedMap<Long, Long> lengths) {
  static Calendar of(long length) {
    return new Calendar(ImmutableSortedMap.of(0L, length));
  }

  /** The slot that holds the second. */
  long at(long second) {
    Map.Entry<Long, Long> era = era(second);
    return Math.max(era.getKey(), second / era.getValue() * era.getValue());
  }

  /** The first slot that starts after the second. */
  long after(long second) {
    long length = lengthAt(second);
    return second / length * length + length;
  }

  long lengthAt(long second) {
    return era(second).getValue();
  }

  /** With this length once the slot that holds the second is over, in place of any later change. */
  Calendar changedAfter(long second, long length) {
    ImmutableSortedMap.Builder<Long, Long> changed =
        ImmutableSortedMap.<Long, Long>naturalOrder().putAll(lengths.headMap(second, true));
    return new Calendar(
        (lengthAt(second) == length ? changed : changed.put(after(second), length)).build());
  }

  private Map.Entry<Long, Long> era(long second) {
    return requireNonNull(lengths.floorEntry(second));
  }
}
