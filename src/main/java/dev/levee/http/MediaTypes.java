package dev.levee.http;

import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;

/** Refuses a body whose headers say that it is something else than the endpoint reads. */
final class MediaTypes {
  /** No type at all, and the one that curl sends unless told otherwise. */
  private static final Set<String> UNSTATED = Set.of("", "application/x-www-form-urlencoded");

  /** What tools call a file whose ending they do not know. */
  private static final Set<String> ANY_FILE =
      Set.of("text/plain", "application/octet-stream", "binary/octet-stream");

  private MediaTypes() {}

  static void requireJson(HttpServerRequest request) {
    require(request, Set.of(), "application/json");
  }

  static void requireLines(HttpServerRequest request) {
    require(request, ANY_FILE, "application/x-ndjson");
  }

  private static void require(HttpServerRequest request, Set<String> alsoTaken, String wanted) {
    String encoding = request.getHeader(HttpHeaders.CONTENT_ENCODING);
    if (encoding != null && !encoding.isEmpty() && !encoding.equalsIgnoreCase("identity")) {
      throw unsupported("Content-Encoding", "The body must not be compressed.");
    }
    String header = Objects.requireNonNullElse(request.getHeader(HttpHeaders.CONTENT_TYPE), "");
    String type = header.split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
    if (!type.contains("json") && !UNSTATED.contains(type) && !alsoTaken.contains(type)) {
      throw unsupported("Content-Type", "The body must be " + wanted + ".");
    }
  }

  private static Problem unsupported(String header, String detail) {
    return new Problem(415, "unsupported-media-type", detail).at(header);
  }
}
