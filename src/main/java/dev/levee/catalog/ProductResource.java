package dev.levee.catalog;

import dev.levee.base.Body;
import dev.levee.cache.Cache;
import dev.levee.cache.Caches;
import dev.levee.changes.Writes;
import dev.levee.documents.Answers;
import dev.levee.documents.Editor;
import dev.levee.documents.Transfers;
import dev.levee.http.Access;
import dev.levee.http.Api;
import dev.levee.http.Reads;
import dev.levee.mysql.Database;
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

/** The products' endpoints. */
@Path("/v1")
@Startup
public final class ProductResource {
  private static final int ID = 3;

  private final Api api;
  private final Transfers transfers;
  private final ProductTable table;
  private final Editor<Product> editor;

  ProductResource(
      Api api,
      Reads reads,
      Transfers transfers,
      Writes writes,
      Caches caches,
      Database database,
      Catalog catalog) {
    this.api = api;
    this.transfers = transfers;
    table = catalog.table;
    editor = new Editor<>(writes, "product", table, 2);
    Cache<String, Body> products = catalog.products();
    ProductLists lists = new ProductLists(caches, database, products);
    reads.serve(
        "/v1/products/{id}",
        Access.ANYONE,
        call -> Answers.one(call, call.id(ID), products, body -> body));
    reads.serve(
        "/v1/products",
        Access.ANYONE,
        Set.of("id", "category", "limit", "after"),
        call ->
            call.parameters("id").isEmpty()
                ? lists.page(call)
                : Answers.many(call, products, body -> body));
  }

  @PUT
  @Path("products/{id}")
  public Uni<Void> put(HttpServerRequest request) {
    return api.answer(request, Access.ADMIN, call -> editor.put(call, call.id(ID)));
  }

  @PATCH
  @Path("products/{id}")
  public Uni<Void> patch(HttpServerRequest request) {
    return api.answer(request, Access.ADMIN, call -> editor.patch(call, call.id(ID)));
  }

  @DELETE
  @Path("products/{id}")
  public Uni<Void> delete(HttpServerRequest request) {
    return api.answer(request, Access.ADMIN, call -> editor.delete(call, call.id(ID)));
  }

  @POST
  @Path("import/products")
  public Uni<Void> importAll(HttpServerRequest request) {
    return transfers.importAll(request, table);
  }

  @GET
  @Path("export/products")
  public Uni<Void> export(HttpServerRequest request) {
    return transfers.export(request, table);
  }
}
