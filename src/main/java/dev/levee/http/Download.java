package dev.levee.http;

import dev.levee.base.Body;
import dev.levee.base.Loop;
import dev.levee.base.Unavailable;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.impl.ConnectionBase;
import java.time.Duration;
import java.util.List;

/**
 * An NDJSON response, written no faster than the client reads it.
 *
 * <p>HTTP/1.0, which nginx speaks upstream by default, has no chunks: a body ends where its
 * connection does. So until the last line is out, the socket is set to be reset in place of being
 * closed. The kernel does that even for a pod that is killed.
 */
public final class Download {
  private static final Duration SILENCE = Duration.ofSeconds(60);
  private static final int RESET_ON_CLOSE = 0;
  private static final int CLOSE_IN_ORDER = -1;

  private final Loop loop;
  private final HttpServerRequest request;
  private final HttpServerResponse response;

  Download(Loop loop, HttpServerRequest request) {
    this.loop = loop;
    this.request = request;
    response = request.response();
  }

  /** Answers whether the client wants more, which it does not if it asked only for the head. */
  public Uni<Boolean> write(List<Body> lines) {
    if (!response.headWritten()) {
      response
          .setChunked(true)
          .putHeader(HttpHeaders.CONTENT_TYPE, "application/x-ndjson")
          .putHeader(HttpHeaders.CACHE_CONTROL, "no-store");
      if (request.method().equals(HttpMethod.HEAD)) {
        return Uni.createFrom().item(false);
      }
      if (endsWithConnection()) {
        linger(RESET_ON_CLOSE);
      }
    }
    Buffer chunk = Buffer.buffer();
    lines.forEach(line -> chunk.appendBytes(line.bytes()).appendByte((byte) '\n'));
    return loop.within(
            SILENCE, "The client has stopped reading.", UniHelper.toUni(response.write(chunk)))
        .onFailure()
        .transform(ignored -> new Unavailable("The client has stopped reading."))
        .replaceWith(true);
  }

  void end() {
    if (endsWithConnection()) {
      linger(CLOSE_IN_ORDER);
      // Vert.x would keep it open for a client that asked for that.
      response.end().onComplete(ignored -> request.connection().close());
    } else {
      response.end();
    }
  }

  private boolean endsWithConnection() {
    return request.version() == HttpVersion.HTTP_1_0;
  }

  private void linger(int seconds) {
    Channel channel = ((ConnectionBase) request.connection()).channel();
    if (channel.isOpen()) {
      channel.config().setOption(ChannelOption.SO_LINGER, seconds);
    }
  }
}
