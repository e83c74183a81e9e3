package dev.levee.users;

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
import dev.levee.http.Problem;
import dev.levee.mysql.MysqlError;
import dev.levee.mysql.Sql;
import io.vertx.sqlclient.Row;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Users as JSON and as rows. */
@Singleton
public final class UserTable extends RowTable<User> {
  private static final Pattern EMAIL = Pattern.compile("[^@\\p{Z}\\p{C}]+@[^@\\p{Z}\\p{C}]+");

  UserTable() {
    super("users", Set.of("attributes"), "id", "name", "email", "attributes");
  }

  @Override
  public Optional<Commit.Change> replacement(User user) {
    return Optional.of(new Commit.Change(Kind.USER, user.id()));
  }

  @Override
  public User patched(User before, User after) {
    return new User(
        after.id(),
        after.name(),
        after.email(),
        Attributes.patched(before.attributes(), after.attributes()));
  }

  @Override
  public String id(User user) {
    return user.id();
  }

  @Override
  public User parse(@Nullable String id, JsonNode json) {
    Fields fields = Fields.of(json, "id", "name", "email", "attributes");
    User user =
        new User(
            fields.id("id", id),
            fields.text("name", 255),
            fields.text("email", 254),
            fields.optionalObject("attributes"));
    if (!EMAIL.matcher(user.email()).matches()) {
      throw fields.invalid("email", "must be an email address");
    }
    return user;
  }

  @Override
  public Body encode(User user) {
    ObjectNode json =
        Json.object().put("id", user.id()).put("name", user.name()).put("email", user.email());
    if (user.attributes() != null) {
      json.putRawValue("attributes", new RawValue(Attributes.asJson(user.attributes())));
    }
    return Json.encode(json);
  }

  @Override
  public Throwable explain(Throwable failure) {
    return failure instanceof MysqlError error
            && (error.isDuplicateIn("users.email") || error.isNullIn("id"))
        ? Problem.conflict("email-taken", "Another user has this email address.").at("email")
        : super.explain(failure);
  }

  @Override
  protected User read(Row row) {
    return new User(row.getString(0), row.getString(1), row.getString(2), row.getString(3));
  }

  @Override
  protected Sql row(User user) {
    return Sql.row(user.id(), user.name(), user.email(), user.attributes());
  }
}
