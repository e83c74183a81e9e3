package dev.levee.http;

import dev.levee.base.Body;
import io.vertx.core.http.HttpHeaders;
import org.jspecify.annotations.Nullable;

/**
 * A response, before the request's conditions are applied to it.
 *
 * @param cacheStatus null unless a cache was asked
 * @param age more than 0 for a stale copy
 */
public record Reply(
    int status,
    CharSequence type,
    @Nullable Body body,
    @Nullable String cacheStatus,
    long age,
    @Nullable String location) {
  private static final CharSequence JSON = HttpHeaders.createOptimized("application/json");

  public static final Reply NO_CONTENT = new Reply(204, JSON, null, null, 0, null);

  public static Reply ok(Body body) {
    return new Reply(200, JSON, body, null, 0, null);
  }

  public static Reply created(Body body, String location) {
    return new Reply(201, JSON, body, null, 0, location);
  }

  public Reply cached(String how, long seconds) {
    return new Reply(status, type, body, how, seconds, location);
  }
}
