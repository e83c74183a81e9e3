package dev.levee.http;

import com.google.common.base.Splitter;
import dev.levee.base.Body;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A request's If-Match and If-None-Match. */
public record Conditions(@Nullable String ifMatch, @Nullable String ifNoneMatch) {
  public static final Conditions NONE = new Conditions(null, null);

  private static final Splitter TAGS = Splitter.on(',').trimResults();

  static Conditions of(HttpServerRequest request) {
    return new Conditions(
        header(request, HttpHeaders.IF_MATCH), header(request, HttpHeaders.IF_NONE_MATCH));
  }

  /** Refuses a write whose conditions the present document, or its absence, does not meet. */
  public void check(Supplier<@Nullable Body> present) {
    if (equals(NONE)) {
      return;
    }
    Body body = present.get();
    if ((ifMatch != null && (body == null || !names(ifMatch, body.etag())))
        || (body != null && isHeld(body.etag()))) {
      throw new Problem(
          412, "precondition-failed", "The document is not as the request's condition expects.");
    }
  }

  /** Whether the client says that it has this version. */
  boolean isHeld(CharSequence etag) {
    return ifNoneMatch != null && names(ifNoneMatch, etag);
  }

  /** A proxy that compresses makes a tag weak. It is a hash of the content all the same. */
  private static boolean names(String header, CharSequence etag) {
    String strong = etag.toString();
    return TAGS.splitToStream(header)
        .anyMatch(tag -> tag.equals("*") || tag.equals(strong) || tag.equals("W/" + strong));
  }

  private static @Nullable String header(HttpServerRequest request, CharSequence name) {
    return request.headers().contains(name)
        ? String.join(",", request.headers().getAll(name))
        : null;
  }
}
