package dev.levee.stack;

import dev.levee.timing.Lateness;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.Arrays;

/**
 * An HTTP answer, with {@link System#nanoTime} from before the request left and after the answer
 * came. When none came, the status is {@link #NO_ANSWER} and the body says why.
 */
public record Reply(int status, MultiMap headers, Buffer body, long began, long ended) {
  public static final int NO_ANSWER = 0;

  public boolean succeeded() {
    return status / 100 == 2;
  }

  public String text() {
    return body.toString();
  }

  public JsonObject json() {
    return body.toJsonObject();
  }

  /** The header's value, or an empty string. */
  public String header(String name) {
    return headers.contains(name) ? headers.get(name) : "";
  }

  public String cacheStatus() {
    return header("Cache-Status");
  }

  public Duration took() {
    return Duration.ofNanos(ended - began);
  }

  /** This reply, if it has one of the statuses; otherwise the test fails. */
  public Reply expect(int... statuses) {
    for (int expected : statuses) {
      if (status == expected) {
        return this;
      }
    }
    String message = "Expected " + Arrays.toString(statuses) + " but got " + this;
    throw status == 503 ? new Lateness(message) : new AssertionError(message);
  }

  @Override
  public String toString() {
    return "%d [%s] after %d ms: %.300s"
        .formatted(status, cacheStatus(), took().toMillis(), text());
  }
}
