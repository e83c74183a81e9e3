package dev.levee.catalog;

import static java.util.Objects.requireNonNull;

import dev.levee.base.Body;
import dev.levee.cache.Answer;
import dev.levee.cache.Cache;
import dev.levee.cache.Caches;
import dev.levee.cache.Definition;
import dev.levee.cache.Extent;
import dev.levee.cache.Tier;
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
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Pages of the catalog. A page holds only ids, so that a change of price or name leaves it valid.
 */
final class ProductLists {
  private record Key(@Nullable String category, Paging paging) {}

  private final Cache<String, Body> products;
  private final Cache<Key, Paging.Page<String>> pages;

  ProductLists(Caches caches, Database database, Cache<String, Body> products) {
    this.products = products;
    pages =
        caches.pages(
            new Definition<>(
                "list", 5, ProductLists::required, ProductLists::load, ProductLists::weight),
            database.lists,
            Tier.none());
  }

  Uni<Reply> page(Call call) {
    String category = call.parameter("category");
    if (category != null
        && (category.isEmpty()
            || category.codePointCount(0, category.length()) > ProductTable.LONGEST_CATEGORY)) {
      throw Problem.invalid(
          "category", "must be 1 to " + ProductTable.LONGEST_CATEGORY + " characters");
    }
    return pages
        .get(new Key(category, Paging.of(call)), call.oldestStale())
        .chain(
            ids -> {
              Paging.Page<String> page = requireNonNull(ids.value());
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
