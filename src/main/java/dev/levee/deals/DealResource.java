package dev.levee.deals;

import dev.levee.changes.GroupCommit;
import dev.levee.changes.Writes;
import dev.levee.documents.Editor;
import dev.levee.http.Access;
import dev.levee.http.Api;
import dev.levee.http.Call;
import dev.levee.http.Paging;
import dev.levee.http.Problem;
import dev.levee.http.Reads;
import dev.levee.http.Reply;
import dev.levee.mysql.Database;
import dev.levee.mysql.Source;
import io.quarkus.runtime.Startup;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import java.util.List;
import java.util.Set;

/** The deals' endpoints. Only the running slot's page is public. */
@Path("/v1")
@Startup
public final class DealResource {
  private static final int ID = 4;

  private final Api api;
  private final Source source;
  private final Slots slots;
  private final SlotTable slotTable;
  private final CandidateTable candidateTable;
  private final Editor<SlotTable.Lineup> lineups;
  private final Editor<Offer> candidates;

  DealResource(
      Api api, Reads reads, Writes writes, Database database, Slots slots, DealPages pages) {
    this.api = api;
    this.slots = slots;
    source = database.queries;
    slotTable = new SlotTable(slots);
    candidateTable = new CandidateTable(slots);
    lineups = new Editor<>(writes, "slot", slotTable, GroupCommit.CAPACITY);
    candidates = new Editor<>(writes, "candidate", candidateTable, 1);
    reads.serve("/v1/deals", Access.ANYONE, Set.of("page", "size"), pages::page);
  }

  @GET
  @Path("deals/slots/{startsAt}")
  public Uni<Void> slot(HttpServerRequest request) {
    return api.answer(
        request,
        Access.ADMIN,
        call ->
            SlotTable.find(source, slots.parse(call.segment(ID)))
                .map(lineup -> Reply.ok(slotTable.encode(lineup.orElseThrow(Problem::notFound)))));
  }

  @PUT
  @Path("deals/slots/{startsAt}")
  public Uni<Void> setSlot(HttpServerRequest request) {
    return api.answer(request, Access.ADMIN, call -> lineups.put(call, slotId(call)));
  }

  @DELETE
  @Path("deals/slots/{startsAt}")
  public Uni<Void> deleteSlot(HttpServerRequest request) {
    return api.answer(request, Access.ADMIN, call -> lineups.delete(call, slotId(call)));
  }

  @GET
  @Path("deals/candidates")
  public Uni<Void> candidates(HttpServerRequest request) {
    return api.answer(
        request,
        Access.ADMIN,
        Set.of("limit", "after"),
        call -> {
          Paging paging = Paging.of(call);
          return candidateTable
              .page(source, paging.after(), paging.rows())
              .map(offers -> paging.reply(offers, Offer::productId, candidateTable::encode));
        });
  }

  @GET
  @Path("deals/candidates/{productId}")
  public Uni<Void> candidate(HttpServerRequest request) {
    return api.answer(
        request,
        Access.ADMIN,
        call ->
            candidateTable
                .load(source, List.of(call.id(ID)))
                .map(
                    found ->
                        Reply.ok(
                            found.values().stream().findAny().orElseThrow(Problem::notFound))));
  }

  @PUT
  @Path("deals/candidates/{productId}")
  public Uni<Void> setCandidate(HttpServerRequest request) {
    return api.answer(request, Access.ADMIN, call -> candidates.put(call, call.id(ID)));
  }

  @DELETE
  @Path("deals/candidates/{productId}")
  public Uni<Void> deleteCandidate(HttpServerRequest request) {
    return api.answer(request, Access.ADMIN, call -> candidates.delete(call, call.id(ID)));
  }

  private String slotId(Call call) {
    return Long.toString(slots.parse(call.segment(ID)));
  }
}
