package dev.levee.ops;

import dev.levee.changes.Writes;
import dev.levee.http.Access;
import dev.levee.http.Api;
import dev.levee.http.Json;
import dev.levee.http.Reply;
import io.quarkus.runtime.Startup;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;

/** The operator's endpoints. */
@Path("/v1")
@Startup
public final class AdminResource {
  private final Api api;
  private final PodStatus status;
  private final Writes writes;

  AdminResource(Api api, PodStatus status, Writes writes) {
    this.api = api;
    this.status = status;
    this.writes = writes;
  }

  @GET
  @Path("admin/status")
  public Uni<Void> status(HttpServerRequest request) {
    return api.answer(
        request, Access.ADMIN, call -> status.read().map(json -> Reply.ok(Json.encode(json))));
  }

  @POST
  @Path("admin/flush")
  public Uni<Void> flush(HttpServerRequest request) {
    return api.answer(
        request, Access.ADMIN, call -> writes.drawEpoch().replaceWith(Reply.NO_CONTENT));
  }
}
