package dev.levee.baseline;

import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.stereotype.Service;
import tools.jackson.databind.json.JsonMapper;

@Service
class Catalog {
  private static final RowMapper<Product> PRODUCT =
      (row, number) ->
          new Product(
              row.getString("id"),
              row.getString("name"),
              row.getString("description"),
              row.getString("category"),
              row.getLong("price"),
              row.getString("currency"));

  private final JdbcTemplate jdbc;
  private final ProductCache cache;
  private final JsonMapper json;

  Catalog(JdbcTemplate jdbc, ProductCache cache, JsonMapper json) {
    this.jdbc = jdbc;
    this.cache = cache;
    this.json = json;
  }

  Optional<byte[]> findJson(String id) {
    return Optional.ofNullable(cache.get(id)).or(() -> load(id));
  }

  private Optional<byte[]> load(String id) {
    Optional<byte[]> found =
        jdbc.query("SELECT * FROM products WHERE id = ?", PRODUCT, id).stream()
            .findFirst()
            .map(json::writeValueAsBytes);
    found.ifPresent(bytes -> cache.put(id, bytes));
    return found;
  }

  void save(Product product) {
    store(List.of(product));
    cache.evict(product.id());
  }

  /** Leaves the cache alone, which suits products that nobody has read yet. */
  void store(List<Product> products) {
    jdbc.batchUpdate(
        """
        INSERT INTO products (id, name, description, category, price, currency)
        VALUES (?, ?, ?, ?, ?, ?) AS new
        ON DUPLICATE KEY UPDATE name = new.name, description = new.description,
          category = new.category, price = new.price, currency = new.currency
        """,
        products.stream()
            .map(
                p ->
                    new Object[] {
                      p.id(), p.name(), p.description(), p.category(), p.price(), p.currency()
                    })
            .toList());
  }
}
