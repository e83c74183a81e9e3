package dev.levee.documents;

import com.fasterxml.jackson.databind.JsonNode;
import dev.levee.base.Body;
import dev.levee.cache.Oversized;
import dev.levee.cache.Portion;
import dev.levee.changes.Batch;
import dev.levee.changes.Commit;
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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * PUT, PATCH and DELETE of a table's documents. Conditions and patches are decided under the row's
 * lock.
 */
public final class Editor<T> {
  /**
   * @param change takes the present document, and is null for a deletion
   * @param large whether the present document has proved too large for a batch of many
   */
  private record Edit<T>(
      String id,
      Conditions conditions,
      @Nullable Function<Optional<T>, T> change,
      int weight,
      boolean large) {
    Edit(String id, Conditions conditions, @Nullable Function<Optional<T>, T> change, int weight) {
      this(id, conditions, change, weight, false);
    }

    Edit<T> ofLargeDocument() {
      return new Edit<>(id, conditions, change, Math.max(weight, LARGE_WEIGHT), true);
    }
  }

  private record Edited<T>(@Nullable T document, boolean existed) {}

  private static final int LONGEST_PATCH = 200_000;
  private static final int BYTES_PER_WEIGHT = 2048;
  private static final int LARGE_WEIGHT = GroupCommit.CAPACITY / 8;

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
              T before = present.orElseThrow(Problem::notFound);
              JsonNode json = Json.parse(table.encode(before).bytes());
              return table.patched(
                  before, table.parse(id, Json.mergePatch(json, Json.parse(patch))));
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
        .onFailure(Oversized.class)
        .recoverWithUni(() -> commits.submit(edit.ofLargeDocument()))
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
          .lock(
              transaction,
              edits.stream().map(Edit::id).collect(Collectors.toSet()),
              Portion.share(edits.size()),
              edits.stream().filter(Edit::large).map(Edit::id).collect(Collectors.toSet()))
          .chain(
              found -> {
                Map<String, T> written = new HashMap<>();
                List<Outcome<Edited<T>>> outcomes =
                    edits.stream().map(edit -> attempt(edit, found, written)).toList();
                if (edits.get(0).change() == null && outcomes.get(0) instanceof Outcome.Done) {
                  return table.delete(transaction, edits.get(0).id()).replaceWith(outcomes);
                }
                return save(transaction, outcomes);
              });
    }

    /** Each version of a document is written, since MySQL may refuse any of them. */
    private Uni<List<Outcome<Edited<T>>>> save(
        Transaction transaction, List<Outcome<Edited<T>>> decided) {
      List<T> documents =
          decided.stream()
              .flatMap(
                  outcome ->
                      outcome instanceof Outcome.Done<Edited<T>> done
                          ? Stream.ofNullable(done.result().document())
                          : Stream.empty())
              .toList();
      return table
          .complete(transaction, documents)
          .chain(
              completed -> {
                Iterator<T> next = completed.iterator();
                List<Outcome<Edited<T>>> outcomes = new ArrayList<>();
                List<T> created = new ArrayList<>();
                List<T> replaced = new ArrayList<>();
                for (Outcome<Edited<T>> outcome : decided) {
                  if (outcome instanceof Outcome.Done<Edited<T>> done) {
                    T document = next.next();
                    (done.result().existed() ? replaced : created).add(document);
                    outcomes.add(
                        new Outcome.Done<>(new Edited<>(document, done.result().existed())));
                  } else {
                    outcomes.add(outcome);
                  }
                }
                List<Commit.Change> changes =
                    replaced.stream().map(table::replacement).flatMap(Optional::stream).toList();
                // A refusal rests on earlier writes, of which these changes say nothing.
                if (changes.size() == decided.size()) {
                  transaction.foresee(Commit.encode(changes));
                }
                return table.save(transaction, created, replaced).replaceWith(outcomes);
              });
    }

    /** The edit of a document that is larger than its share is left for a smaller batch. */
    private Outcome<Edited<T>> attempt(
        Edit<T> edit, Portion<String, T> found, Map<String, T> written) {
      Integer bytes = found.oversized().get(edit.id());
      return bytes == null || edit.large()
          ? Outcome.of(Problem.class, () -> decide(edit, found.values(), written))
          : new Outcome.Failed<>(new Oversized(bytes));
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
