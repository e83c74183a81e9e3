package dev.levee.users;

import dev.levee.base.Body;
import dev.levee.cache.Cache;
import dev.levee.cache.Caches;
import dev.levee.changes.Kind;
import dev.levee.changes.Writes;
import dev.levee.documents.Answers;
import dev.levee.documents.Editor;
import dev.levee.documents.Transfers;
import dev.levee.http.Access;
import dev.levee.http.Api;
import dev.levee.http.Paging;
import dev.levee.http.Reads;
import dev.levee.mysql.Database;
import dev.levee.mysql.Source;
import dev.levee.mysql.Sql;
import io.quarkus.runtime.Startup;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import java.util.Set;

/** The users' endpoints. */
@Path("/v1")
@Startup
public final class UserResource {
  private static final int ID = 3;
  private static final Access OWNER = Access.owner(call -> call.segment(ID));

  private final Api api;
  private final Transfers transfers;
  private final Caches caches;
  private final Source source;
  private final UserTable table;
  private final Editor<User> editor;

  UserResource(
      Api api,
      Reads reads,
      Transfers transfers,
      Writes writes,
      Caches caches,
      Database database,
      UserTable table) {
    this.api = api;
    this.transfers = transfers;
    this.caches = caches;
    this.table = table;
    source = database.queries;
    editor = new Editor<>(writes, "user", table, 2);
    Cache<String, Body> users = caches.documents(Kind.USER, "users", 12, table::load);
    reads.serve(
        "/v1/users/{id}",
        OWNER.or(Access.CHECKOUT),
        call -> Answers.one(call, call.id(ID), users, body -> body));
  }

  @GET
  @Path("users")
  public Uni<Void> list(HttpServerRequest request) {
    return api.answer(
        request,
        Access.ADMIN,
        Set.of("email", "limit", "after"),
        call -> {
          Paging paging = Paging.of(call);
          String email = call.parameter("email");
          Sql filter = email == null ? Sql.of("TRUE") : Sql.of("email = ?", email);
          return table
              .page(source, filter, paging.after(), paging.rows())
              .map(users -> paging.reply(users, User::id, table::encode));
        });
  }

  @PUT
  @Path("users/{id}")
  public Uni<Void> put(HttpServerRequest request) {
    return api.answer(request, OWNER, call -> editor.put(call, call.id(ID)));
  }

  @PATCH
  @Path("users/{id}")
  public Uni<Void> patch(HttpServerRequest request) {
    return api.answer(request, OWNER, call -> editor.patch(call, call.id(ID)));
  }

  @DELETE
  @Path("users/{id}")
  public Uni<Void> delete(HttpServerRequest request) {
    return api.answer(
        request,
        OWNER,
        call -> editor.delete(call, call.id(ID)).call(() -> caches.erase(Kind.USER, call.id(ID))));
  }

  @POST
  @Path("import/users")
  public Uni<Void> importAll(HttpServerRequest request) {
    return transfers.importAll(request, table);
  }

  @GET
  @Path("export/users")
  public Uni<Void> export(HttpServerRequest request) {
    return transfers.export(request, table);
  }
}
