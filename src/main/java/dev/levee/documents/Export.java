package dev.levee.documents;

import com.google.common.primitives.Ints;
import dev.levee.base.Body;
import dev.levee.base.Loop;
import dev.levee.http.Download;
import dev.levee.mysql.Source;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.function.Function;

/**
 * One NDJSON download. It pages by key and holds no snapshot, which would make every poll of the
 * log slower.
 */
final class Export<T> {
  private static final int PAGE_BYTES = 256 * 1024;
  private static final int FEWEST_ROWS = 4;
  private static final int MOST_ROWS = 400;

  private final Source source;
  private final Transfers.Pages<T> pages;
  private final Function<T, String> idOf;
  private final Function<T, Body> encoder;
  private String after = "";
  private int limit = FEWEST_ROWS;

  Export(
      Source source,
      Transfers.Pages<T> pages,
      Function<T, String> idOf,
      Function<T, Body> encoder) {
    this.source = source;
    this.pages = pages;
    this.idOf = idOf;
    this.encoder = encoder;
  }

  Uni<Void> run(Download download) {
    return Loop.repeat(
        () ->
            pages
                .page(source, after, limit)
                .chain(
                    rows -> {
                      List<Body> lines = rows.stream().map(encoder).toList();
                      long bytes = lines.stream().mapToLong(line -> line.bytes().length).sum();
                      // A page of large rows may have ended early.
                      boolean more = rows.size() == limit || bytes >= PAGE_BYTES;
                      if (more) {
                        after = idOf.apply(rows.get(rows.size() - 1));
                        // The next rows are likely to be as large as these.
                        limit =
                            Ints.constrainToRange(
                                Ints.saturatedCast((long) PAGE_BYTES * rows.size() / bytes),
                                FEWEST_ROWS,
                                MOST_ROWS);
                      }
                      return download.write(lines).map(wanted -> wanted && more);
                    }));
  }
}
