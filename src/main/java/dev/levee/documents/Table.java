package dev.levee.documents;

import com.fasterxml.jackson.databind.JsonNode;
import dev.levee.base.Body;
import dev.levee.cache.Portion;
import dev.levee.changes.Commit;
import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Documents that a client names, and writes whole. */
public interface Table<T> {
  String id(T document);

  /** {@code id} is the path's, or null if the document must give its own. */
  T parse(@Nullable String id, JsonNode json);

  Body encode(T document);

  /** Reads the documents that exist, and locks them. */
  Uni<Map<String, T>> lock(Transaction transaction, Set<String> ids);

  /**
   * Locks them all, but need not read those of more than {@code share} bytes, unless they are among
   * the {@code whole}.
   */
  default Uni<Portion<String, T>> lock(
      Transaction transaction, Set<String> ids, int share, Set<String> whole) {
    return lock(transaction, ids).map(Portion::whole);
  }

  /** What to store when a patch has made the one document into the other. */
  default T patched(T before, T after) {
    return after;
  }

  /** The documents with what other tables add to them. Fails if those rule one out. */
  default Uni<List<T>> complete(Transaction transaction, List<T> documents) {
    return Uni.createFrom().item(documents);
  }

  /**
   * Writes those {@code created}, and then those {@code replaced} in their order. Must fail on a
   * duplicate key if one of the first has appeared since the lock.
   */
  Uni<Void> save(Transaction transaction, List<T> created, List<T> replaced);

  /** Also clears away what refers to the id, whether or not the document still exists. */
  Uni<Void> delete(Transaction transaction, String id);

  /** The refusal for a document that broke one of the table's constraints. */
  default Throwable explain(Throwable failure) {
    return Constraints.explain(failure);
  }

  /** What the log records when the document replaces another, if that can be told. */
  default Optional<Commit.Change> replacement(T document) {
    return Optional.empty();
  }
}
