package dev.levee.documents;

import com.fasterxml.jackson.databind.JsonNode;
import dev.levee.base.Body;
import dev.levee.changes.Batch;
import dev.levee.changes.GroupCommit;
import dev.levee.changes.Outcome;
import dev.levee.changes.Writes;
import dev.levee.http.Call;
import dev.levee.http.Conditions;
import dev.levee.http.Json;
import dev.levee.http.Problem;
import dev.levee.http.Reply;
import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * PUT, PATCH and DELETE of a table's documents. Conditions and patches are decided under the row's
 * lock.
 */
public final class Editor<T> {
  /** {@code change} takes the present document, and is null for a deletion. */
  private record Edit<T>(
      String id, Conditions conditions, @Nullable Function<Optional<T>, T> change, int weight) {}

  private record Edited<T>(@Nullable T document, boolean existed) {}

  private static final int LONGEST_PATCH = 200_000;
  private static final int BYTES_PER_WEIGHT = 2048;

  private final Table<T> table;
  private final GroupCommit<Edit<T>, Edited<T>> commits;
  private final int weight;

  /** {@code weight} is how much of a transaction one document takes up. */
  public Editor(Writes writes, String name, Table<T> table, int weight) {
    this.table = table;
    this.weight = weight;
    commits = writes.grouped(name, new Edits());
  }

  public Uni<Reply> put(Call call, String id) {
    T document = table.parse(id, call.json());
    return submit(call, new Edit<>(id, call.conditions(), present -> document, weigh(call)));
  }

  public Uni<Reply> patch(Call call, String id) {
    // It waits for its row's lock as text, since a tree can be thirty times the size.
    String patch = Json.text(call.json());
    if (patch.length() > LONGEST_PATCH) {
      throw new Problem(422, "invalid", "The patch is larger than any document may be.");
    }
    return submit(
        call,
        new Edit<>(
            id,
            call.conditions(),
            present -> {
              JsonNode json =
                  Json.parse(table.encode(present.orElseThrow(Problem::notFound)).bytes());
              return table.parse(id, Json.mergePatch(json, Json.parse(patch)));
            },
            weigh(call)));
  }

  /** A deletion reaches into other tables, so it has a transaction to itself. */
  public Uni<Reply> delete(Call call, String id) {
    return submit(call, new Edit<>(id, call.conditions(), null, GroupCommit.CAPACITY));
  }

  private int weigh(Call call) {
    return weight + call.bodySize() / BYTES_PER_WEIGHT;
  }

  private Uni<Reply> submit(Call call, Edit<T> edit) {
    return commits
        .submit(edit)
        .map(
            edited -> {
              if (edited.document() == null) {
                return edited.existed() ? Reply.NO_CONTENT : Problem.notFound().reply();
              }
              Body body = table.encode(edited.document());
              return edited.existed() ? Reply.ok(body) : Reply.created(body, call.path());
            });
  }

  private final class Edits implements Batch<Edit<T>, Edited<T>> {
    @Override
    public Uni<List<Outcome<Edited<T>>>> run(Transaction transaction, List<Edit<T>> edits) {
      return table
          .lock(transaction, edits.stream().map(Edit::id).collect(Collectors.toSet()))
          .chain(
              found -> {
                Map<String, T> written = new TreeMap<>();
                List<Outcome<Edited<T>>> outcomes =
                    edits.stream()
                        .map(edit -> Outcome.of(Problem.class, () -> decide(edit, found, written)))
                        .toList();
                if (edits.get(0).change() == null && outcomes.get(0) instanceof Outcome.Done) {
                  return table.delete(transaction, edits.get(0).id()).replaceWith(outcomes);
                }
                // A refusal rests on earlier writes, of which this count says nothing.
                if (table.logsEachReplacement()
                    && found.keySet().containsAll(written.keySet())
                    && outcomes.stream().allMatch(Outcome.Done.class::isInstance)) {
                  transaction.foresee(written.size());
                }
                Map<Boolean, List<T>> byExistence =
                    written.values().stream()
                        .collect(
                            Collectors.partitioningBy(
                                document -> found.containsKey(table.id(document))));
                return table
                    .save(
                        transaction,
                        byExistence.getOrDefault(false, List.of()),
                        byExistence.getOrDefault(true, List.of()))
                    .replaceWith(outcomes);
              });
    }

    private Edited<T> decide(Edit<T> edit, Map<String, T> found, Map<String, T> written) {
      Optional<T> present =
          Optional.ofNullable(written.getOrDefault(edit.id(), found.get(edit.id())));
      edit.conditions().check(() -> present.map(table::encode).orElse(null));
      if (edit.change() == null) {
        return new Edited<>(null, present.isPresent());
      }
      T document = edit.change().apply(present);
      written.put(edit.id(), document);
      return new Edited<>(document, present.isPresent());
    }

    @Override
    public Set<String> locks(Edit<T> edit) {
      return Set.of(edit.id());
    }

    @Override
    public int weight(Edit<T> edit) {
      return edit.weight();
    }

    @Override
    public Throwable explain(Throwable failure) {
      return table.explain(failure);
    }
  }
}
