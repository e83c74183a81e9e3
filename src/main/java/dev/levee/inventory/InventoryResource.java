package dev.levee.inventory;

import dev.levee.cache.Cache;
import dev.levee.changes.GroupCommit;
import dev.levee.changes.Writes;
import dev.levee.documents.Answers;
import dev.levee.documents.Transfers;
import dev.levee.http.Access;
import dev.levee.http.Api;
import dev.levee.http.Conditions;
import dev.levee.http.Reads;
import dev.levee.http.Reply;
import io.quarkus.runtime.Startup;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import java.util.Set;

/** The stock's endpoints. */
@Path("/v1")
@Startup
public final class InventoryResource {
  private static final int ID = 3;

  private final Api api;
  private final Transfers transfers;
  private final Stocktaking stocktaking = new Stocktaking();
  private final GroupCommit<Stocktaking.Command, Counts> commits;

  InventoryResource(Api api, Reads reads, Transfers transfers, Writes writes, Inventory inventory) {
    this.api = api;
    this.transfers = transfers;
    commits = writes.grouped("stock", stocktaking);
    Cache<String, Inventory.Level> levels = inventory.levels();
    reads.serve(
        "/v1/inventory/{id}",
        Access.ANYONE,
        call -> Answers.one(call, call.id(ID), levels, Inventory.Level::available));
    reads.serve(
        "/v1/inventory",
        Access.ANYONE,
        Set.of("id"),
        call -> Answers.many(call, levels, Inventory.Level::available));
    reads.serve(
        "/v1/inventory/{id}/counts",
        Access.CHECKOUT.or(Access.WAREHOUSE),
        call -> Answers.one(call, call.id(ID), levels, level -> level.counts().encode()));
  }

  @PUT
  @Path("inventory/{id}/counts")
  public Uni<Void> count(HttpServerRequest request) {
    return api.answer(
        request,
        Access.WAREHOUSE,
        call -> submit(Stocktaking.Count.parse(call.id(ID), call.json(), call.conditions())));
  }

  @POST
  @Path("inventory/{id}/adjustments")
  public Uni<Void> adjust(HttpServerRequest request) {
    return api.answer(
        request, Access.WAREHOUSE, call -> submit(Stocktaking.Adjustment.parse(call.id(ID), call)));
  }

  @POST
  @Path("import/inventory")
  public Uni<Void> importAll(HttpServerRequest request) {
    return transfers.importAll(
        request,
        Access.WAREHOUSE,
        json -> Stocktaking.Count.parse(null, json, Conditions.NONE),
        stocktaking);
  }

  @GET
  @Path("export/inventory")
  public Uni<Void> export(HttpServerRequest request) {
    return transfers.export(request, Inventory::page, Counts::productId, Counts::encodeLine);
  }

  private Uni<Reply> submit(Stocktaking.Command command) {
    return commits.submit(command).map(counts -> Reply.ok(counts.encode()));
  }
}
