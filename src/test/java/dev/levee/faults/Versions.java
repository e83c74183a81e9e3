package dev.levee.faults;

import dev.levee.faults.Finding.Rule;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Checks the two freshness promises on a history of products and users.
 *
 * <p>Each write stores a version that no other write has, or deletes. Writes overlap, so version
 * numbers say nothing of their order. A read is old only when that is certain: the write it saw had
 * committed before a second write began, and the second was due before the read began. All times
 * come from the client's one clock and err on the wide side, so a slow machine can hide a fault but
 * cannot invent one.
 */
final class Versions {
  static final long ABSENT = -1;

  /** A write that got no clear answer may commit at any later time, and is never due. */
  static final long NEVER = Long.MAX_VALUE;

  private static final long SECOND = 1_000_000_000;

  /**
   * It committed between {@code began} and {@code committed}, and must show from {@code due} on.
   */
  record Write(String key, long version, long began, long committed, long due, Rule rule) {
    static Write acknowledged(String key, long version, long began, long ended) {
      return new Write(key, version, began, ended, ended, Rule.FRESH);
    }

    static Write inSql(String key, long version, long began, long ended) {
      return new Write(key, version, began, ended, ended + SECOND, Rule.ANY_WRITER);
    }

    static Write inDoubt(String key, long version, long began) {
      return new Write(key, version, began, NEVER, NEVER, Rule.FRESH);
    }
  }

  record Read(
      String key, long version, boolean markedStale, long began, long ended, String source) {}

  private final Map<String, List<Write>> writes = new HashMap<>();
  private final List<Read> reads = new ArrayList<>();

  synchronized void add(Write write) {
    writes.computeIfAbsent(write.key(), key -> new ArrayList<>()).add(write);
  }

  synchronized void add(Read read) {
    reads.add(read);
  }

  synchronized Set<String> keys() {
    return Set.copyOf(writes.keySet());
  }

  /** Checks and forgets the reads so far. Every write that has begun must have been added. */
  synchronized List<Finding> check() {
    List<Finding> findings = new ArrayList<>();
    reads.stream()
        .collect(Collectors.groupingBy(Read::key))
        .forEach(
            (key, ofKey) -> {
              Timeline timeline = new Timeline(key, writes.getOrDefault(key, List.of()), ofKey);
              ofKey.forEach(read -> timeline.judge(read).ifPresent(findings::add));
            });
    reads.clear();
    return findings;
  }

  private static final class Timeline {
    private final Map<Long, List<Write>> byVersion = new HashMap<>();
    private final Map<Long, Long> firstSeen = new HashMap<>();

    /** For each time, the write that began last among those due by then. */
    private final TreeMap<Long, Write> newestDue = new TreeMap<>();

    Timeline(String key, List<Write> writes, List<Read> reads) {
      List<Write> all = new ArrayList<>(writes);
      Write newest = Write.acknowledged(key, ABSENT, Long.MIN_VALUE, Long.MIN_VALUE);
      all.add(newest);
      all.sort(Comparator.comparingLong(Write::due));
      for (Write write : all) {
        byVersion.computeIfAbsent(write.version(), version -> new ArrayList<>()).add(write);
        newest = write.began() > newest.began() ? write : newest;
        newestDue.put(write.due(), newest);
      }
      reads.forEach(read -> firstSeen.merge(read.version(), read.ended(), Math::min));
    }

    Optional<Finding> judge(Read read) {
      List<Write> sources =
          byVersion.getOrDefault(read.version(), List.of()).stream()
              .filter(write -> write.began() <= read.ended())
              .toList();
      if (sources.isEmpty()) {
        return Optional.of(
            new Finding(Rule.WELL_FORMED, read.began(), "nobody had written " + read));
      }
      Write newest = newestDue.lowerEntry(read.began()).getValue();
      if (read.markedStale()
          || sources.stream().anyMatch(write -> committedBy(write) >= newest.began())) {
        return Optional.empty();
      }
      return Optional.of(
          new Finding(
              newest.rule(),
              read.began(),
              "%s gave version %d from %s, %.1f ms after version %d was due"
                  .formatted(
                      read.key(),
                      read.version(),
                      read.source(),
                      (read.began() - newest.due()) / 1e6,
                      newest.version())));
    }

    /** A version that was read has committed, whatever its writer heard. */
    private long committedBy(Write write) {
      boolean onlySource = byVersion.get(write.version()).size() == 1;
      return onlySource
          ? Math.min(write.committed(), firstSeen.get(write.version()))
          : write.committed();
    }
  }
}
