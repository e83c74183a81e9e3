package dev.levee.baseline;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SortedMap;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.GeneratedKeyHolder;
import org.springframework.jdbc.support.KeyHolder;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.DigestUtils;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.json.JsonMapper;

/** One durable transaction per purchase. */
@Service
class Checkout {
  private static final Duration HOLD = Duration.ofMinutes(30);

  private final JdbcClient jdbc;
  private final TransactionTemplate transactions;
  private final Inventory inventory;
  private final JsonMapper json;

  Checkout(
      JdbcClient jdbc, TransactionTemplate transactions, Inventory inventory, JsonMapper json) {
    this.jdbc = jdbc;
    this.transactions = transactions;
    this.inventory = inventory;
    this.json = json;
  }

  Reservation reserve(String key, Cart cart) {
    String hash = DigestUtils.md5DigestAsHex(json.writeValueAsBytes(cart));
    try {
      return transactions.execute(transaction -> grant(key, hash, cart));
    } catch (DuplicateKeyException e) {
      return replay(key, hash);
    }
  }

  private Reservation grant(String key, String hash, Cart cart) {
    SortedMap<String, Long> quantities = cart.quantities();
    List<Reservation.Line> lines = price(quantities);
    Instant expiresAt = Instant.ofEpochMilli(System.currentTimeMillis()).plus(HOLD);
    KeyHolder id = new GeneratedKeyHolder();
    jdbc.sql(
            """
            INSERT INTO reservations
              (idempotency_key, request_hash, user_id, status, expires_at, cart)
            VALUES (?, ?, ?, 'held', ?, ?)
            """)
        .params(key, hash, cart.userId(), expiresAt.toEpochMilli(), json.writeValueAsString(lines))
        .update(id);
    // Stock comes last, so that a hot row is locked only for the commit.
    if (!inventory.reserve(quantities)) {
      throw new ResponseStatusException(HttpStatus.CONFLICT, "Out of stock");
    }
    return new Reservation(String.valueOf(id.getKey()), "held", cart.userId(), expiresAt, lines);
  }

  private List<Reservation.Line> price(SortedMap<String, Long> quantities) {
    List<Reservation.Line> lines =
        jdbc.sql("SELECT id, price, currency FROM products WHERE id IN (:ids)")
            .param("ids", quantities.keySet())
            .query(
                (row, number) ->
                    new Reservation.Line(
                        row.getString("id"),
                        quantities.get(row.getString("id")),
                        row.getLong("price"),
                        row.getString("currency")))
            .list();
    if (lines.size() < quantities.size()) {
      throw new ResponseStatusException(HttpStatus.UNPROCESSABLE_CONTENT, "Unknown product");
    }
    return lines;
  }

  private Reservation replay(String key, String hash) {
    return jdbc.sql("SELECT * FROM reservations WHERE idempotency_key = ? AND request_hash = ?")
        .params(key, hash)
        .query(
            (row, number) ->
                new Reservation(
                    row.getString("id"),
                    row.getString("status"),
                    row.getString("user_id"),
                    Instant.ofEpochMilli(row.getLong("expires_at")),
                    List.of(json.readValue(row.getString("cart"), Reservation.Line[].class))))
        .optional()
        .orElseThrow(
            () ->
                new ResponseStatusException(
                    HttpStatus.UNPROCESSABLE_CONTENT, "The key was used for another cart"));
  }
}
