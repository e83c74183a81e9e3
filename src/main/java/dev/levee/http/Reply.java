package dev.levee.http;

import dev.levee.base.Body;
import io.vertx.core.http.HttpHeaders;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A response, before the request's conditions are applied to it.
 *
 * @param parts in place of {@code body}, for a document that is too large to be worth a copy
 * @param cacheStatus null unless a cache was asked
 * @param age more than 0 for a stale copy
 */
public record Reply(
    int status,
    CharSequence type,
    @Nullable Body body,
    @Nullable Splice parts,
    @Nullable String cacheStatus,
    long age,
    @Nullable String location) {
  private static final CharSequence JSON = HttpHeaders.createOptimized("application/json");

  public static final Reply NO_CONTENT = new Reply(204, JSON, null, null, 0, null);

  Reply(
      int status,
      CharSequence type,
      @Nullable Body body,
      @Nullable String cacheStatus,
      long age,
      @Nullable String location) {
    this(status, type, body, null, cacheStatus, age, location);
  }

  public static Reply ok(Body body) {
    return new Reply(200, JSON, body, null, 0, null);
  }

  public static Reply ok(Splice document) {
    return document.size() <= Budget.SMALL
        ? ok(document.toBody())
        : new Reply(200, JSON, null, document, null, 0, null);
  }

  public static Reply created(Body body, String location) {
    return new Reply(201, JSON, body, null, 0, location);
  }

  public Reply cached(String how, long seconds) {
    return new Reply(status, type, body, parts, how, seconds, location);
  }

  /** Null if there is no document, or if it is a problem. */
  @Nullable CharSequence etag() {
    if (parts != null) {
      return parts.etag();
    }
    return body == null || status >= 300 ? null : body.etag();
  }

  long size() {
    if (parts != null) {
      return parts.size();
    }
    return body == null ? 0 : body.bytes().length;
  }

  /** The document's bytes, in order. */
  List<byte[]> bytes() {
    if (parts != null) {
      return parts.parts();
    }
    return body == null ? List.of() : List.of(body.bytes());
  }
}
