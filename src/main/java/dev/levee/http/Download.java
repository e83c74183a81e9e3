package dev.levee.http;

import dev.levee.base.Body;
import dev.levee.base.Loop;
import dev.levee.base.Unavailable;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import java.time.Duration;
import java.util.List;

/** An NDJSON response, written no faster than the client reads it. */
public final class Download {
  private static final Duration SILENCE = Duration.ofSeconds(60);

  private final Loop loop;
  private final HttpServerResponse response;

  Download(Loop loop, HttpServerResponse response) {
    this.loop = loop;
    this.response = response;
  }

  public Uni<Void> write(List<Body> lines) {
    if (!response.headWritten()) {
      response
          .setChunked(true)
          .putHeader(HttpHeaders.CONTENT_TYPE, "application/x-ndjson")
          .putHeader(HttpHeaders.CACHE_CONTROL, "no-store");
    }
    Buffer chunk = Buffer.buffer();
    lines.forEach(line -> chunk.appendBytes(line.bytes()).appendByte((byte) '\n'));
    return loop.within(
            SILENCE, "The client has stopped reading.", UniHelper.toUni(response.write(chunk)))
        .onFailure()
        .transform(ignored -> new Unavailable("The client has stopped reading."));
  }
}
