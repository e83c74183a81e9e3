package dev.levee.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.levee.base.Body;
import dev.levee.changes.Commit;
import dev.levee.changes.Kind;
import dev.levee.documents.Attributes;
import dev.levee.documents.RowTable;
import dev.levee.http.Fields;
import dev.levee.http.Json;
import dev.levee.mysql.Sql;
import dev.levee.mysql.Transaction;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import java.util.Currency;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Products as JSON and as rows. */
final class ProductTable extends RowTable<Product> {
  static final int LONGEST_CATEGORY = 64;

  private static final Set<String> CURRENCIES =
      Currency.getAvailableCurrencies().stream()
          .map(Currency::getCurrencyCode)
          .collect(Collectors.toUnmodifiableSet());

  private BiConsumer<Transaction, List<String>> onSave = (transaction, ids) -> {};

  ProductTable() {
    super(
        "products",
        Set.of("description", "attributes"),
        "id",
        "name",
        "description",
        "category",
        "price",
        "currency",
        "attributes");
  }

  @Override
  public Optional<Commit.Change> replacement(Product product) {
    return Optional.of(new Commit.Change(Kind.PRODUCT, product.id()));
  }

  @Override
  public Product patched(Product before, Product after) {
    return new Product(
        after.id(),
        after.name(),
        after.description(),
        after.category(),
        after.price(),
        after.currency(),
        Attributes.patched(before.attributes(), after.attributes()));
  }

  @Override
  public Uni<Void> save(Transaction transaction, List<Product> created, List<Product> replaced) {
    List<String> ids = Stream.concat(created.stream(), replaced.stream()).map(Product::id).toList();
    return super.save(transaction, created, replaced).invoke(() -> onSave.accept(transaction, ids));
  }

  void onSave(BiConsumer<Transaction, List<String>> listener) {
    onSave = listener;
  }

  @Override
  public String id(Product product) {
    return product.id();
  }

  @Override
  public Product parse(@Nullable String id, JsonNode json) {
    Fields fields =
        Fields.of(json, "id", "name", "description", "category", "price", "currency", "attributes");
    Product product =
        new Product(
            fields.id("id", id),
            fields.text("name", 255),
            fields.optionalLongText("description"),
            fields.optionalText("category", LONGEST_CATEGORY),
            fields.number("price", 0, Fields.LARGEST_NUMBER),
            fields.text("currency", 255),
            fields.optionalObject("attributes"));
    if (!CURRENCIES.contains(product.currency())) {
      throw fields.invalid("currency", "must be an ISO 4217 code, such as GBP");
    }
    return product;
  }

  @Override
  public Body encode(Product product) {
    ObjectNode json = Json.object().put("id", product.id()).put("name", product.name());
    if (product.description() != null) {
      json.put("description", product.description());
    }
    if (product.category() != null) {
      json.put("category", product.category());
    }
    json.put("price", product.price()).put("currency", product.currency());
    if (product.attributes() != null) {
      json.putRawValue("attributes", new RawValue(Attributes.asJson(product.attributes())));
    }
    return Json.encode(json);
  }

  @Override
  protected Product read(Row row) {
    return new Product(
        row.getString(0),
        row.getString(1),
        row.getString(2),
        row.getString(3),
        row.getLong(4),
        row.getString(5),
        row.getString(6));
  }

  @Override
  protected Sql row(Product product) {
    return Sql.row(
        product.id(),
        product.name(),
        product.description(),
        product.category(),
        product.price(),
        product.currency(),
        product.attributes());
  }
}
