package dev.levee.http;

import static java.util.Objects.requireNonNull;

import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.util.ArrayList;
import java.util.Set;
import java.util.TreeSet;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.jboss.resteasy.reactive.server.core.CurrentRequestManager;
import org.jboss.resteasy.reactive.server.handlers.ClassRoutingHandler;
import org.jboss.resteasy.reactive.server.mapping.RequestMapper;

/** Gives Quarkus REST's own refusals, of a path or a method, the form of all others. */
public final class Unrouted {
  private final Reads reads;

  Unrouted(Reads reads) {
    this.reads = reads;
  }

  @ServerExceptionMapper
  public Response refuse(WebApplicationException refusal, HttpServerRequest request) {
    int status = refusal.getResponse().getStatus();
    if (status != 404 && status != 405) {
      return response(Problem.malformed("The request's headers cannot be read.")).build();
    }
    Set<String> methods = methodsOf(request);
    if (methods.isEmpty() || methods.contains(request.method().name())) {
      return response(Problem.notFound()).build();
    }
    return response(new Problem(405, "method-not-allowed", "This path does not take that method."))
        .header("allow", String.join(", ", methods))
        .build();
  }

  private Set<String> methodsOf(HttpServerRequest request) {
    Set<String> methods = restMethodsOf(request.path());
    if (reads.knows(request) || methods.contains("GET")) {
      methods.add("GET");
      methods.add("HEAD");
    }
    return methods;
  }

  /** Quarkus REST's refusal does not name them, so its routes are asked. */
  private static Set<String> restMethodsOf(String path) {
    Set<String> methods = new TreeSet<>();
    var classes = CurrentRequestManager.get().getDeployment().getClassMappers();
    var resource = new RequestMapper<>(new ArrayList<>(classes)).map(path);
    if (resource == null) {
      return methods;
    }
    for (var handler : resource.value.handlers) {
      if (handler instanceof ClassRoutingHandler routes) {
        String rest = resource.remaining.isEmpty() ? "/" : resource.remaining;
        routes
            .getMappers()
            .forEach(
                (method, paths) -> {
                  if (method != null && paths.map(rest) != null) {
                    methods.add(method);
                  }
                });
      }
    }
    return methods;
  }

  private static Response.ResponseBuilder response(Problem problem) {
    Reply reply = problem.reply();
    return Response.status(reply.status())
        .type(reply.type().toString())
        .header("cache-control", "no-store")
        .entity(requireNonNull(reply.body()).bytes());
  }
}
