package dev.levee.documents;

import com.fasterxml.jackson.databind.JsonNode;
import dev.levee.base.Body;
import dev.levee.base.Loop;
import dev.levee.changes.Batch;
import dev.levee.changes.Writes;
import dev.levee.http.Access;
import dev.levee.http.Api;
import dev.levee.mysql.Database;
import dev.levee.mysql.Source;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpServerRequest;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Function;

/** Imports and exports, streamed, so that memory does not grow with the shop. */
@Singleton
public final class Transfers {
  /** Reads the rows that follow an id, in order. */
  public interface Pages<T> {
    Uni<List<T>> page(Source source, String after, int limit);
  }

  private final Loop loop;
  private final Api api;
  private final Writes writes;
  private final Source source;

  Transfers(Loop loop, Api api, Writes writes, Database database) {
    this.loop = loop;
    this.api = api;
    this.writes = writes;
    this.source = database.chores;
  }

  public <C> Uni<Void> importAll(
      HttpServerRequest request, Access access, Function<JsonNode, C> parser, Batch<C, ?> batch) {
    return api.upload(
        request, access, upload -> new Import<>(loop, writes, parser, batch).run(upload));
  }

  public <T> Uni<Void> importAll(HttpServerRequest request, RowTable<T> table) {
    return importAll(request, Access.ADMIN, json -> table.parse(null, json), table.upserts());
  }

  public <T> Uni<Void> export(
      HttpServerRequest request,
      Pages<T> pages,
      Function<T, String> idOf,
      Function<T, Body> encoder) {
    return api.download(request, Access.ADMIN, new Export<>(source, pages, idOf, encoder)::run);
  }

  public <T> Uni<Void> export(HttpServerRequest request, RowTable<T> table) {
    return export(request, table::page, table::id, table::encode);
  }
}
