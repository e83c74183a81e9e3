package dev.levee.catalog;

import dev.levee.base.Batcher;
import dev.levee.base.Body;
import dev.levee.cache.Answer;
import dev.levee.cache.Cache;
import dev.levee.cache.Caches;
import dev.levee.cache.Definition;
import dev.levee.cache.Extent;
import dev.levee.changes.Kind;
import dev.levee.changes.Stamps;
import dev.levee.documents.Answers;
import dev.levee.http.Call;
import dev.levee.http.Paging;
import dev.levee.http.Problem;
import dev.levee.http.Reply;
import dev.levee.mysql.Database;
import dev.levee.mysql.Source;
import dev.levee.mysql.Sql;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Pages of the catalog. A page holds only ids, so that a change of price or name leaves it valid.
 *
 * <p>Anyone can make up a category or a cursor. A filter answers for the categories. Cursors cannot
 * be refused, so first pages, later pages and those after an id that no product has each have their
 * own memory and their own queue. The last two are held well below the rate of the lane.
 */
final class ProductLists {
  private record Key(@Nullable String category, Paging paging) {}

  private static final Batcher.Limits LATER =
      new Batcher.Limits(1, 1, 512).withGap(Duration.ofMillis(1));
  private static final Batcher.Limits STRAY =
      new Batcher.Limits(1, 1, 128).withGap(Duration.ofMillis(5));
  private static final Paging.Page<String> EMPTY = new Paging.Page<>(List.of(), null);

  private final Cache<String, Body> products;
  private final Predicate<String> productIds;
  private final Cache<Key, Paging.Page<String>> firstPages;
  private final Cache<Key, Paging.Page<String>> laterPages;
  private final Cache<Key, Paging.Page<String>> strayPages;

  ProductLists(Caches caches, Database database, Cache<String, Body> products) {
    this.products = products;
    productIds = caches.ids(Kind.PRODUCT);
    Predicate<String> categories = caches.values(Kind.CATEGORY, "products", "category");
    Predicate<Key> filter = key -> key.category() == null || categories.test(key.category());
    firstPages = caches.pages(definition(3), database.lists, Caches.PAGES, filter);
    laterPages = caches.pages(definition(2), database.lists, LATER, filter);
    strayPages = caches.pages(definition(0), database.lists, STRAY, filter);
  }

  private static Definition<Key, Paging.Page<String>> definition(int percent) {
    return new Definition<>(
        "list", percent, ProductLists::required, ProductLists::load, ProductLists::weight);
  }

  Uni<Reply> page(Call call) {
    String category = call.parameter("category");
    if (category != null
        && (category.isEmpty()
            || category.codePointCount(0, category.length()) > ProductTable.LONGEST_CATEGORY)) {
      throw Problem.invalid(
          "category", "must be 1 to " + ProductTable.LONGEST_CATEGORY + " characters");
    }
    Paging paging = Paging.of(call);
    return pagesAfter(paging.after())
        .get(new Key(category, paging), call.oldestStale())
        .chain(
            ids -> {
              Paging.Page<String> page = Objects.requireNonNullElse(ids.value(), EMPTY);
              Extent<Body> extent =
                  new Extent<>(
                      body -> body.bytes().length,
                      sizeAt -> page.shortened(sizeAt, id -> id).items().size());
              return products
                  .getFirst(page.items(), call.oldestStale(), extent)
                  .map(
                      found ->
                          Answers.from(
                              ids.orWorse(found),
                              page.reply(found.stream().map(Answer::value).toList(), id -> id)));
            });
  }

  private Cache<Key, Paging.Page<String>> pagesAfter(String id) {
    if (id.isEmpty()) {
      return firstPages;
    }
    return productIds.test(id) ? laterPages : strayPages;
  }

  private static long required(Stamps stamps, Key key) {
    return key.category() == null
        ? stamps.latest(Kind.CATEGORY)
        : stamps.required(Kind.CATEGORY, key.category());
  }

  private static Uni<Map<Key, Paging.Page<String>>> load(Source source, List<Key> keys) {
    Key key = keys.get(0);
    Sql rows =
        key.category() == null
            ? Sql.of("WHERE TRUE")
            : Sql.of("FORCE INDEX (by_category) WHERE category = ?", key.category());
    return source
        .select(
            Sql.of(
                "SELECT id FROM products ? AND id > ? ORDER BY id LIMIT ?",
                rows,
                key.paging().after(),
                key.paging().rows()),
            row -> row.getString(0))
        .map(ids -> Map.of(key, key.paging().cut(ids, id -> id)));
  }

  /** With room for the longest key. */
  private static int weight(Paging.Page<String> page) {
    return 1000 + page.items().stream().mapToInt(id -> 48 + 2 * id.length()).sum();
  }
}
