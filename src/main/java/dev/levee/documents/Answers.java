package dev.levee.documents;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.levee.base.Body;
import dev.levee.cache.Answer;
import dev.levee.cache.Cache;
import dev.levee.cache.Origin;
import dev.levee.http.Call;
import dev.levee.http.Ids;
import dev.levee.http.Json;
import dev.levee.http.Problem;
import dev.levee.http.Reply;
import dev.levee.http.Splice;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Turns what caches say into responses. */
public final class Answers {
  private static final int MOST_IDS = 200;
  private static final Reply NOT_FOUND = Problem.notFound().reply();
  private static final Answer<Body> NOTHING_ASKED = new Answer<>(null, Origin.FILTER, 0);

  private Answers() {}

  /** The reply, marked with where the answer came from. */
  public static Reply from(Answer<?> answer, Reply reply) {
    return reply.cached(answer.origin().cacheStatus(), answer.age());
  }

  public static <V> Uni<Reply> one(
      Call call, String id, Cache<String, V> cache, Function<V, Body> body) {
    return cache
        .get(id, call.oldestStale())
        .map(
            answer ->
                from(
                    answer,
                    answer.value() == null ? NOT_FOUND : Reply.ok(body.apply(answer.value()))));
  }

  /** The documents that the {@code id} parameters name, in the order asked. */
  public static <V> Uni<Reply> many(Call call, Cache<String, V> cache, Function<V, Body> body) {
    List<String> ids = call.parameters("id");
    if (ids.isEmpty() || ids.size() > MOST_IDS) {
      throw Problem.invalid("id", "must be given 1 to " + MOST_IDS + " times");
    }
    ids.forEach(id -> Ids.check("id", id));
    return cache
        .getAll(ids, call.oldestStale())
        .map(
            answers -> {
              List<Body> items = new ArrayList<>(ids.size());
              ArrayNode missing = Json.array();
              for (int i = 0; i < ids.size(); i++) {
                V value = answers.get(i).value();
                if (value == null) {
                  missing.add(ids.get(i));
                } else {
                  items.add(body.apply(value));
                }
              }
              return from(
                  NOTHING_ASKED.orWorse(answers),
                  Reply.ok(
                      Splice.items(items)
                          .text(",\"missing\":")
                          .body(Json.encode(missing))
                          .text("}")));
            });
  }
}
