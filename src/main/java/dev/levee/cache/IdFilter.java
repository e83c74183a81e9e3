package dev.levee.cache;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import dev.levee.base.Loop;
import dev.levee.changes.ChangeLog;
import dev.levee.changes.Kind;
import dev.levee.mysql.Source;
import dev.levee.mysql.Sql;
import io.smallrye.mutiny.Uni;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter of the ids, or the categories, that exist, so that made-up ones cost no query.
 *
 * <p>It must never deny a row that exists. So the log feeds a new filter from before its scan
 * starts, and whenever the log says only that anything may have changed, everything is let through
 * until a new one is built. Any thread may ask it; the {@link Loop} keeps it.
 */
public final class IdFilter implements ChangeLog.Listener {
  /** For the operator. */
  public record State(boolean ready, long ids, long capacity) {}

  private static final double FALSE_POSITIVES = 1e-5;
  private static final long SMALLEST = 100_000;

  /**
   * Room to double up to here, and a quarter more beyond, where memory matters more than rebuilds.
   */
  private static final long LARGE = 10_000_000;

  private static final int PAGE = 5000;
  private static final String KEY = "id";

  private static final class Bits {
    final long capacity;
    final BloomFilter<CharSequence> bloom;
    long ids;
    String scanned = "";

    Bits(long expected) {
      capacity =
          Math.max(Math.max(SMALLEST, Math.min(2 * expected, LARGE)), expected + expected / 4);
      bloom = BloomFilter.create(Funnels.unencodedCharsFunnel(), capacity, FALSE_POSITIVES);
    }

    void add(String id) {
      if (bloom.put(id)) {
        ids++;
      }
    }
  }

  private final Kind kind;
  private final String table;
  private final String column;
  private final Source source;
  private volatile @Nullable Bits serving;
  private @Nullable Bits building;
  private long expected;

  IdFilter(Kind kind, String table, Source source) {
    this(kind, table, KEY, source);
  }

  /** Of the values in an indexed column. The log must name each as it comes into use. */
  IdFilter(Kind kind, String table, String column, Source source) {
    this.column = column;
    this.kind = kind;
    this.table = table;
    this.source = source;
  }

  public boolean mayExist(String id) {
    Bits bits = serving;
    return bits == null || bits.bloom.mightContain(id);
  }

  public State state() {
    Bits bits = serving;
    return bits == null ? new State(false, 0, 0) : new State(true, bits.ids, bits.capacity);
  }

  @Override
  public void changed(Kind changed, String id) {
    if (changed == kind) {
      Bits bits = serving;
      if (bits != null) {
        bits.add(id);
      }
      if (building != null) {
        building.add(id);
      }
    }
  }

  @Override
  public void changedAll(Kind changed) {
    if (changed == kind) {
      serving = null;
      building = null;
      expected = 0;
    }
  }

  /**
   * Builds a filter if there is none or it is overfull. After a failure it goes on where it was.
   */
  Uni<Void> tend(UnaryOperator<Uni<?>> paced) {
    return Loop.repeat(
        () -> {
          Bits bits = serving;
          if (bits != null && bits.ids <= bits.capacity) {
            return Uni.createFrom().item(false);
          }
          return paced.apply(building == null ? begin() : scan(building)).replaceWith(true);
        });
  }

  private Uni<?> begin() {
    if (!column.equals(KEY)) {
      // The number of rows says nothing of how many values they share.
      building = new Bits(expected);
      return Uni.createFrom().voidItem();
    }
    Sql estimate =
        Sql.of(
            "SELECT table_rows FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = ?",
            table);
    return source
        .select(estimate, row -> row.getLong(0))
        .invoke(rows -> building = new Bits(Math.max(expected, rows.isEmpty() ? 0 : rows.get(0))));
  }

  private Uni<?> scan(Bits bits) {
    Sql page =
        Sql.of(
            "SELECT DISTINCT %1$s FROM %2$s WHERE %1$s > ? ORDER BY %1$s LIMIT ?"
                .formatted(column, table),
            bits.scanned,
            PAGE);
    return source
        .select(page, row -> row.getString(0))
        .invoke(
            ids -> {
              if (!bits.equals(building)) {
                return;
              }
              ids.forEach(bits::add);
              if (bits.ids > bits.capacity) {
                // MySQL's estimate was too low.
                expected = 2 * bits.ids;
                building = null;
              } else if (ids.size() < PAGE) {
                expected = bits.ids;
                serving = bits;
                building = null;
              } else {
                bits.scanned = ids.get(PAGE - 1);
              }
            });
  }
}
