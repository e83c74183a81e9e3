package dev.levee.documents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import dev.levee.base.Loop;
import dev.levee.base.Unavailable;
import dev.levee.changes.Batch;
import dev.levee.changes.Outcome;
import dev.levee.changes.Writes;
import dev.levee.http.Json;
import dev.levee.http.Lines;
import dev.levee.http.Problem;
import dev.levee.http.Reply;
import dev.levee.http.Upload;
import dev.levee.mysql.MysqlError;
import io.smallrye.mutiny.Uni;
import io.vertx.core.buffer.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One NDJSON upload, committed a batch at a time. A bad line is reported, and the others are kept.
 */
final class Import<C> {
  private record Parsed<C>(long line, C command) {}

  private static final int BATCH_LINES = 500;
  private static final int BATCH_BYTES = Json.LARGEST;
  private static final int MOST_ERRORS = 1000;
  private static final int RETRIES = 3;

  private final Loop loop;
  private final Writes writes;
  private final Function<JsonNode, C> parser;
  private final Batch<C, ?> batch;
  private final Lines lines = new Lines(Json.LARGEST);
  private final List<Parsed<C>> parsed = new ArrayList<>();
  private final TreeMap<Long, String> errors = new TreeMap<>();
  private long bytes;
  private long imported;
  private long rejected;

  Import(Loop loop, Writes writes, Function<JsonNode, C> parser, Batch<C, ?> batch) {
    this.loop = loop;
    this.writes = writes;
    this.parser = parser;
    this.batch = batch;
  }

  Uni<Reply> run(Upload upload) {
    return Loop.repeat(() -> upload.next().chain(this::take))
        .chain(() -> writes.acknowledge(null))
        .map(ignored -> report());
  }

  /** Answers whether there is more to read. */
  private Uni<Boolean> take(@Nullable Buffer piece) {
    if (piece == null) {
      parse(lines.end());
      return commit().replaceWith(false);
    }
    bytes += piece.length();
    lines.feed(piece.getBytes()).forEach(this::parse);
    return parsed.size() >= BATCH_LINES || bytes >= BATCH_BYTES
        ? commit().replaceWith(true)
        : Uni.createFrom().item(true);
  }

  private void parse(Lines.Line line) {
    try {
      JsonNode json = line.json();
      if (!json.isMissingNode()) {
        parsed.add(new Parsed<>(line.number(), parser.apply(json)));
      }
    } catch (Problem problem) {
      reject(line.number(), problem);
    }
  }

  private Uni<Void> commit() {
    List<Parsed<C>> taken = List.copyOf(parsed);
    parsed.clear();
    bytes = 0;
    return commit(taken, RETRIES);
  }

  private Uni<Void> commit(List<Parsed<C>> taken, int retries) {
    if (taken.isEmpty()) {
      return Uni.createFrom().voidItem();
    }
    return loop.call(
            () ->
                writes
                    .commitAll(batch, Lists.transform(taken, Parsed::command))
                    .<List<? extends Outcome<?>>>map(Writes.Committed::result))
        .chain(
            outcomes -> {
              for (int i = 0; i < taken.size(); i++) {
                if (!(outcomes.get(i) instanceof Outcome.Failed<?> failed)) {
                  imported++;
                } else if (failed.reason() instanceof Problem problem) {
                  reject(taken.get(i).line(), problem);
                } else if (!(failed.reason() instanceof Unavailable)) {
                  return Uni.createFrom().failure(failed.reason());
                } else if (retries > 0 && isWorthRetrying(failed.reason())) {
                  // From here on again, so that a later line for the same id still wins.
                  return commit(taken.subList(i, taken.size()), retries - 1);
                } else {
                  throw new Unavailable(
                      failed.reason().getMessage()
                          + " The import stopped at line "
                          + taken.get(i).line()
                          + ", and is safe to send again.");
                }
              }
              return Uni.createFrom().voidItem();
            });
  }

  /** An import that is under way outlasts a stall. One that starts in an outage is told at once. */
  private boolean isWorthRetrying(Throwable reason) {
    return imported > 0 || (reason instanceof MysqlError error && error.isLocked());
  }

  private void reject(long line, Problem problem) {
    rejected++;
    errors.put(line, String.valueOf(problem.getMessage()));
    if (errors.size() > MOST_ERRORS) {
      errors.pollLastEntry();
    }
  }

  private Reply report() {
    ObjectNode report = Json.object().put("imported", imported).put("rejected", rejected);
    ArrayNode list = report.putArray("errors");
    errors.forEach((line, detail) -> list.addObject().put("line", line).put("detail", detail));
    if (imported > 0 || rejected == 0) {
      return Reply.ok(Json.encode(report));
    }
    Problem problem = new Problem(422, "invalid", "Every line was rejected. errors says why.");
    report.properties().forEach(field -> problem.with(field.getKey(), field.getValue()));
    return problem.reply();
  }
}
