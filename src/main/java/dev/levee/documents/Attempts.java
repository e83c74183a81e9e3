package dev.levee.documents;

import com.google.common.collect.Lists;
import com.google.common.hash.HashCode;
import dev.levee.mysql.Lane;
import dev.levee.mysql.Source;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The attempts that have succeeded, as one transaction sees them. A refusal is not remembered. */
public final class Attempts {
  private record Success(HashCode request, String resultId) {}

  private static final Duration KEPT = Duration.ofHours(24);

  private final Map<HashCode, Success> known = new HashMap<>();
  private final List<Sql> added = new ArrayList<>();
  private final long now;

  /**
   * Queues the look-up. It must follow the locks that the attempts take: then a twin on another pod
   * has either committed, or will find this one.
   */
  public Attempts(Transaction transaction, List<Attempt> attempts) {
    now = transaction.now();
    if (!attempts.isEmpty()) {
      transaction.queueRead(
          lookUp(Lists.transform(attempts, Attempt::key)),
          row -> known.put(hash(row, 0), new Success(hash(row, 1), row.getString(2))));
    }
  }

  /** What the same attempt gave before, or null if it is the first. */
  public @Nullable String earlierResult(Attempt attempt) {
    Success earlier = known.get(attempt.key());
    if (earlier != null && !earlier.request().equals(attempt.request())) {
      throw Attempt.reused();
    }
    return earlier == null ? null : earlier.resultId();
  }

  public List<String> earlierResults() {
    return known.values().stream().map(Success::resultId).toList();
  }

  public void record(Attempt attempt, String resultId) {
    known.put(attempt.key(), new Success(attempt.request(), resultId));
    added.add(Sql.row(attempt.key(), attempt.request(), resultId, now));
  }

  public void save(Transaction transaction) {
    transaction.queueFor(
        added,
        "INSERT INTO idempotency_keys (key_hash, request_hash, result_id, created_at) VALUES ?");
  }

  /** For each key, whether it has been used. */
  public static Uni<List<Boolean>> areUsed(Source source, List<HashCode> keys) {
    return source
        .select(lookUp(keys), row -> hash(row, 0))
        .map(Set::copyOf)
        .map(used -> keys.stream().map(used::contains).toList());
  }

  /** Deletes some of the keys that have served their time, and answers whether there are more. */
  public static Uni<Boolean> purgeStep(Lane lane) {
    return lane.deleteSome(
        Sql.of(
            "idempotency_keys WHERE created_at < UNIX_TIMESTAMP() * 1000 - ? ORDER BY created_at",
            KEPT.toMillis()));
  }

  private static Sql lookUp(List<HashCode> keys) {
    return Sql.of(
        "SELECT key_hash, request_hash, result_id FROM idempotency_keys WHERE key_hash IN (?)",
        keys);
  }

  private static HashCode hash(Row row, int column) {
    return HashCode.fromBytes(row.getBuffer(column).getBytes());
  }
}
