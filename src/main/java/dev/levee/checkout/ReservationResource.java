package dev.levee.checkout;

import com.google.common.collect.Lists;
import dev.levee.base.Batcher;
import dev.levee.base.Loop;
import dev.levee.http.Access;
import dev.levee.http.Api;
import dev.levee.http.Fields;
import dev.levee.http.Ids;
import dev.levee.http.Paging;
import dev.levee.http.Problem;
import dev.levee.http.Reply;
import dev.levee.mysql.Database;
import dev.levee.mysql.Source;
import io.quarkus.runtime.Startup;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.Optional;
import java.util.Set;

/** The reservations' endpoints. */
@Path("/v1")
@Startup
public final class ReservationResource {
  private static final int ID = 3;

  private final Api api;
  private final Loop loop;
  private final Source source;
  private final Checkout checkout;
  private final Batcher<String, Optional<Reservation>> lookUps;

  ReservationResource(Api api, Loop loop, Database database, Checkout checkout) {
    this.api = api;
    this.loop = loop;
    this.checkout = checkout;
    source = database.queries;
    lookUps =
        new Batcher<>(
            loop,
            new Batcher.Limits(32, 2, 10_000),
            ids ->
                ReservationTable.find(source, ids)
                    .map(found -> Lists.transform(ids, id -> Optional.ofNullable(found.get(id)))));
  }

  @POST
  @Path("reservations")
  public Uni<Void> create(HttpServerRequest request) {
    return api.answer(
        request,
        Access.CHECKOUT,
        call ->
            checkout
                .create(Order.Create.parse(call))
                .map(
                    reservation ->
                        Reply.created(
                            reservation.encode(), "/v1/reservations/" + reservation.id())));
  }

  @GET
  @Path("reservations")
  public Uni<Void> list(HttpServerRequest request) {
    return api.answer(
        request,
        Access.CHECKOUT.or(Access.owner(call -> call.parameter("userId"))),
        Set.of("userId", "limit", "after"),
        call -> {
          String userId = call.parameter("userId");
          if (userId == null) {
            throw Problem.invalid("userId", "is required");
          }
          return ReservationTable.page(source, Ids.check("userId", userId), Paging.of(call));
        });
  }

  @GET
  @Path("reservations/{id}")
  public Uni<Void> get(HttpServerRequest request) {
    return api.answer(
        request,
        Access.ANY_TOKEN,
        call ->
            find(call.segment(ID))
                .map(
                    found -> {
                      // One that does not exist looks like somebody else's.
                      if (!call.caller().isIn("checkout")
                          && !call.caller().is(found.map(Reservation::userId).orElse(null))) {
                        throw Problem.forbidden();
                      }
                      return Reply.ok(found.orElseThrow(Problem::notFound).encode());
                    }));
  }

  @PATCH
  @Path("reservations/{id}")
  public Uni<Void> change(HttpServerRequest request) {
    return api.answer(
        request, Access.CHECKOUT, call -> amend(Order.Change.parse(call.segment(ID), call)));
  }

  @POST
  @Path("reservations/{id}/confirm")
  public Uni<Void> confirm(HttpServerRequest request) {
    return move(request, Access.CHECKOUT, Status.CONFIRMED);
  }

  @POST
  @Path("reservations/{id}/cancel")
  public Uni<Void> cancel(HttpServerRequest request) {
    return move(request, Access.CHECKOUT, Status.CANCELLED);
  }

  @POST
  @Path("reservations/{id}/fulfill")
  public Uni<Void> fulfill(HttpServerRequest request) {
    return move(request, Access.CHECKOUT.or(Access.WAREHOUSE), Status.FULFILLED);
  }

  private Uni<Void> move(HttpServerRequest request, Access access, Status to) {
    return api.answer(
        request,
        access,
        call -> {
          // Lines that were meant as a part shipment must not be taken for the whole.
          if (call.bodySize() > 0) {
            Fields.of(call.json());
          }
          return amend(new Order.Move(call.segment(ID), call.conditions(), to));
        });
  }

  private Uni<Reply> amend(Order.Amend order) {
    return checkout.amend(order).map(reservation -> Reply.ok(reservation.encode()));
  }

  private Uni<Optional<Reservation>> find(String id) {
    return ReservationTable.couldExist(id)
        ? loop.call(() -> lookUps.add(id))
        : Uni.createFrom().item(Optional.empty());
  }
}
