package dev.levee.http;

import dev.levee.base.Loop;
import dev.levee.base.Unavailable;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What every endpoint goes through: the token, the access rule, the query's parameters, the body's
 * limit, the deadline and the response.
 */
@Singleton
public final class Api {
  /** An endpoint's own work. */
  public interface Endpoint {
    Uni<Reply> handle(Call call);
  }

  static final Duration DEADLINE = Duration.ofMillis(1800);
  private static final String LATE =
      "The request took too long. A write may have happened, and is safe to send again.";

  /** Imports and exports each hold a page of rows. */
  private static final int MOST_STREAMS = 8;

  private final Loop loop;
  private final Tokens tokens;
  private final Responder responder;
  private final Budget bodies = new Budget();
  private final WaitingReads waitingReads = new WaitingReads();
  private final Semaphore streams = new Semaphore(MOST_STREAMS);

  Api(Loop loop, Tokens tokens, Responder responder) {
    this.loop = loop;
    this.tokens = tokens;
    this.responder = responder;
  }

  /** For an endpoint that takes no query. */
  public Uni<Void> answer(HttpServerRequest request, Access access, Endpoint endpoint) {
    return answer(request, access, Set.of(), endpoint);
  }

  public Uni<Void> answer(
      HttpServerRequest request, Access access, Set<String> parameters, Endpoint endpoint) {
    return detached(request, () -> serve(new Call(request), access, parameters, endpoint));
  }

  /** For a body of any size, which takes as long as it takes. */
  public Uni<Void> upload(
      HttpServerRequest request, Access access, Function<Upload, Uni<Reply>> endpoint) {
    return stream(
        request,
        access,
        () -> {
          MediaTypes.requireLines(request);
          return endpoint
              .apply(new Upload(loop, request))
              .call(reply -> UniHelper.toUni(responder.send(request, reply, false)));
        });
  }

  public Uni<Void> download(
      HttpServerRequest request, Access access, Function<Download, Uni<Void>> endpoint) {
    return stream(
        request,
        access,
        () -> {
          Download download = new Download(loop, request);
          return endpoint.apply(download).invoke(() -> responder.end(download));
        });
  }

  /** For a request without a body. It is what {@link #answer} does, in fewer steps. */
  void read(Call call, Access access, Set<String> parameters, Endpoint endpoint) {
    WaitingReads.Read read = waitingReads.admit(call.request());
    if (read == null) {
      responder.fail(call.request(), new Unavailable("Too many reads are waiting on this pod."));
      return;
    }
    loop.within(
        DEADLINE,
        LATE,
        admitted(call, access, parameters, endpoint),
        reply -> {
          read.ended();
          send(call, access, reply);
        },
        failure -> {
          read.ended();
          responder.fail(call.request(), failure);
        });
    read.begun();
  }

  private Uni<?> serve(Call call, Access access, Set<String> parameters, Endpoint endpoint) {
    Uni<Reply> reply;
    if (Responder.isRead(call.request())) {
      reply = loop.within(DEADLINE, LATE, admitted(call, access, parameters, endpoint));
    } else {
      Upload upload = new Upload(loop, call.request());
      // The time that the client takes over its body is not Levee's.
      reply =
          loop.within(DEADLINE, LATE, admit(call, access, parameters))
              .chain(() -> upload.all(bodies))
              .invoke(call::receive)
              .replaceWith(loop.within(DEADLINE, LATE, work(call, endpoint)))
              .eventually(() -> upload.release(bodies));
    }
    return reply.call(answer -> UniHelper.toUni(send(call, access, answer)));
  }

  private Uni<Reply> admitted(Call call, Access access, Set<String> parameters, Endpoint endpoint) {
    return access.equals(Access.ANYONE)
        ? Uni.createFrom().deferred(() -> endpoint.handle(call.takingOnly(parameters)))
        : admit(call, access, parameters).replaceWith(work(call, endpoint));
  }

  private static Uni<Reply> work(Call call, Endpoint endpoint) {
    return Uni.createFrom().deferred(() -> endpoint.handle(call));
  }

  private Future<Void> send(Call call, Access access, Reply reply) {
    return responder.send(call.request(), reply, access.equals(Access.ANYONE));
  }

  private Uni<Void> stream(HttpServerRequest request, Access access, Supplier<Uni<?>> work) {
    return detached(
        request,
        () ->
            loop.within(DEADLINE, LATE, admit(new Call(request), access, Set.of()))
                .chain(
                    () -> {
                      if (!streams.tryAcquire()) {
                        throw new Unavailable(
                            "Too many imports and exports are running on this pod.");
                      }
                      return Uni.createFrom()
                          .<Object>deferred(work)
                          .eventually(() -> streams.release());
                    }));
  }

  private Uni<?> admit(Call call, Access access, Set<String> parameters) {
    return tokens
        .identify(call.request().getHeader(HttpHeaders.AUTHORIZATION))
        .invoke(
            caller -> {
              if (caller.isIn("checkout") || caller.isIn("warehouse")) {
                ClientConnection.of(call.request()).trust();
              }
              if (!access.admits(caller, call)) {
                throw Problem.forbidden();
              }
              call.takingOnly(parameters).admit(caller);
            });
  }

  /**
   * Quarkus cancels what it is given when the client hangs up. The work must run to its end
   * regardless.
   */
  private Uni<Void> detached(HttpServerRequest request, Supplier<Uni<?>> work) {
    return Uni.createFrom()
        .emitter(
            done ->
                Uni.createFrom()
                    .<Object>deferred(work)
                    .subscribe()
                    .with(
                        ignored -> done.complete(null),
                        failure ->
                            responder
                                .fail(request, failure)
                                .onComplete(sent -> done.complete(null))));
  }
}
