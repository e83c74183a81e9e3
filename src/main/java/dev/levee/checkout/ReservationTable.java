package dev.levee.checkout;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.google.common.collect.Lists;
import dev.levee.http.Json;
import dev.levee.http.Paging;
import dev.levee.http.Problem;
import dev.levee.http.Reply;
import dev.levee.mysql.Source;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Reservations as rows. A cart is one column, so that a reservation of any size is one row to
 * write.
 */
final class ReservationTable {
  /** A hold whose time is up. */
  record Due(String id, long expiresAt) {
    static final Due NONE = new Due("", Long.MIN_VALUE);
  }

  private static final Sql SELECT =
      Sql.of("SELECT id, user_id, status, expires_at, cart FROM reservations");
  private static final Pattern ID = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
  private static final int ENCODED_TO_STORED = 3;
  private static final int LINE_BYTES = 64;
  private static final int LINES_MASK = 0xFFF;

  private ReservationTable() {}

  /**
   * A version 7 UUID, which keeps inserts at the end of the index. An id is no secret, so any
   * random bits do. Twelve bits hold the number of lines, so that an order can be weighed before it
   * is read.
   */
  static String newId(long now, int lines) {
    return new UUID(
            (now << 16) | 0x7000 | Math.min(lines, LINES_MASK),
            (ThreadLocalRandom.current().nextLong() >>> 2) | Long.MIN_VALUE)
        .toString();
  }

  /** How many lines the reservation was made with. */
  static int linesOf(String id) {
    return couldExist(id)
        ? Math.max(1, (int) UUID.fromString(id).getMostSignificantBits() & LINES_MASK)
        : 1;
  }

  /**
   * As many of the first ids as have about so many lines together. A cart may have grown since its
   * id was made, so those that seem to fit are measured.
   */
  static Uni<List<String>> fitting(Source source, List<String> ids, int mostLines) {
    List<String> likely = first(ids, ReservationTable::linesOf, mostLines);
    return likely.isEmpty()
        ? Uni.createFrom().item(likely)
        : source
            .selectById(
                Sql.of("SELECT id, LENGTH(cart) FROM reservations WHERE id IN (?)", likely),
                row -> row.getInteger(1))
            .map(bytes -> first(likely, id -> bytes.getOrDefault(id, 0), mostLines * LINE_BYTES));
  }

  private static List<String> first(List<String> ids, ToIntFunction<String> size, int most) {
    int count = 0;
    for (int total = 0; count < ids.size() && total < most; count++) {
      total += size.applyAsInt(ids.get(count));
    }
    return ids.subList(0, count);
  }

  static boolean couldExist(String id) {
    return ID.matcher(id).matches();
  }

  static Uni<Map<String, Reservation>> find(Source source, Collection<String> ids) {
    return select(source, ids, query -> query);
  }

  static Uni<Map<String, Reservation>> lock(Transaction transaction, Collection<String> ids) {
    return select(transaction, ids, transaction::locking);
  }

  /** Those of the reservations that can be read and that nobody has locked. */
  static Uni<List<Reservation>> findFree(Source source, List<String> ids) {
    return readable(source, Sql.of("? WHERE id IN (?) FOR UPDATE SKIP LOCKED", SELECT, ids));
  }

  /** Those of the reservations that can be read. */
  static Uni<List<Reservation>> findReadable(Source source, List<String> ids) {
    return readable(source, Sql.of("? WHERE id IN (?)", SELECT, ids));
  }

  /** The user's open reservations that have a deal line, which is one that ends in a number. */
  static Uni<List<Reservation>> lockLiveDeals(Transaction transaction, String userId) {
    // All are locked, so that none can become such a one meanwhile.
    transaction.queueRead(
        transaction.locking(
            Sql.of("SELECT MAX(status) FROM reservations WHERE user_id = ?", userId)),
        row -> {});
    return readable(
        transaction,
        transaction.locking(
            Sql.of(
                "? WHERE user_id = ? AND status IN ('held', 'confirmed') AND cart REGEXP '[0-9]]'",
                SELECT,
                userId)));
  }

  private static Uni<List<Reservation>> readable(Source source, Sql query) {
    return source
        .select(query, ReservationTable::tryRead)
        .map(found -> found.stream().flatMap(Optional::stream).toList());
  }

  /** Oldest first. Carts differ a thousandfold, so they are measured before they are read. */
  static Uni<Reply> page(Source source, String userId, Paging paging) {
    if (!paging.after().isEmpty() && !couldExist(paging.after())) {
      throw Paging.strangeCursor();
    }
    Function<Row, String> idOf = row -> row.getString(0);
    return source
        .select(
            Sql.of(
                "SELECT id, LENGTH(cart) FROM reservations WHERE user_id = ? AND id > ? ORDER BY id LIMIT ?",
                userId,
                paging.after(),
                paging.rows()))
        .map(
            rows ->
                paging
                    .cut(rows, idOf)
                    .shortened(place -> rows.get(place).getInteger(1) * ENCODED_TO_STORED, idOf))
        .chain(
            page ->
                find(source, Lists.transform(page.items(), idOf::apply))
                    .map(
                        found ->
                            page.reply(
                                page.items().stream()
                                    .map(idOf)
                                    .map(found::get)
                                    .map(one -> one == null ? null : one.encode())
                                    .toList(),
                                idOf)));
  }

  static Uni<List<Due>> due(Source source, long before, Due after, int most) {
    return source.select(
        Sql.of(
            """
            SELECT id, expires_at FROM reservations
             WHERE status = 'held' AND expires_at <= ? AND (expires_at > ? OR (expires_at = ? AND id > ?))
             ORDER BY expires_at, id LIMIT ?""",
            before,
            after.expiresAt(),
            after.expiresAt(),
            after.id(),
            most),
        row -> new Due(row.getString(0), row.getLong(1)));
  }

  static Uni<Long> countDue(Source source, long before) {
    return source
        .select(
            Sql.of(
                "SELECT COUNT(*) FROM reservations WHERE status = 'held' AND expires_at <= ?",
                before))
        .map(rows -> rows.get(0).getLong(0));
  }

  static void save(Transaction transaction, Collection<Reservation> reservations) {
    transaction.queueFor(
        reservations.stream().map(ReservationTable::row).toList(),
        """
        INSERT INTO reservations (id, user_id, status, expires_at, cart) VALUES ?
            AS new ON DUPLICATE KEY UPDATE status = new.status, expires_at = new.expires_at, cart = new.cart""");
  }

  static void erase(Transaction transaction, String userId) {
    transaction.queue(Sql.of("UPDATE reservations SET user_id = NULL WHERE user_id = ?", userId));
  }

  private static Uni<Map<String, Reservation>> select(
      Source source, Collection<String> ids, UnaryOperator<Sql> how) {
    return ids.isEmpty()
        ? Uni.createFrom().item(Map.of())
        : source.selectById(
            how.apply(Sql.of("? WHERE id IN (?) ORDER BY id", SELECT, ids)),
            ReservationTable::read);
  }

  private static Sql row(Reservation reservation) {
    ArrayNode cart = Json.array();
    reservation
        .lines()
        .forEach(
            line ->
                cart.addArray()
                    .add(line.productId())
                    .add(line.quantity())
                    .add(line.unitPrice())
                    .add(line.currency())
                    .add(line.slot()));
    return Sql.row(
        reservation.id(),
        reservation.userId(),
        reservation.status().label(),
        reservation.expiresAt(),
        Json.text(cart));
  }

  private static Reservation read(Row row) {
    return tryRead(row)
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "The cart of reservation " + row.getString(0) + " cannot be read."));
  }

  private static Optional<Reservation> tryRead(Row row) {
    JsonNode cart;
    try {
      cart = Json.parse(row.getString(4));
    } catch (Problem malformed) {
      return Optional.empty();
    }
    if (!cart.isArray()) {
      return Optional.empty();
    }
    List<Line> lines = new ArrayList<>();
    for (JsonNode line : cart) {
      if (!line.path(0).isTextual() || line.path(1).asLong() < 1) {
        return Optional.empty();
      }
      lines.add(
          new Line(
              line.path(0).asText(),
              line.path(1).asLong(),
              line.path(2).asLong(),
              line.path(3).asText(),
              line.path(4).isNull() ? null : line.path(4).asLong()));
    }
    return Optional.of(
        new Reservation(
            row.getString(0),
            row.getString(1),
            Status.valueOf(row.getString(2).toUpperCase(Locale.ROOT)),
            row.getLong(3),
            lines));
  }
}
