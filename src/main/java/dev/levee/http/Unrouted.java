package dev.levee.http;

import static java.util.Objects.requireNonNull;

import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Gives Quarkus REST's own refusals, of a path or a method, the form of all others. */
public final class Unrouted {
  @ServerExceptionMapper
  public Response refuse(WebApplicationException refusal) {
    Problem problem =
        refusal.getResponse().getStatus() == 405
            ? new Problem(405, "method-not-allowed", "This path does not take that method.")
            : refusal.getResponse().getStatus() == 404
                ? Problem.notFound()
                : Problem.malformed("The request's headers cannot be read.");
    Reply reply = problem.reply();
    return Response.status(reply.status())
        .type(reply.type().toString())
        .entity(requireNonNull(reply.body()).bytes())
        .build();
  }
}
