package dev.levee.http;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2ConnectionAdapter;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameListenerDecorator;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import java.util.HashMap;
import java.util.Map;

/** Counts the requests of an HTTP/2 connection until their streams close. */
final class Http2RequestMeter extends Http2ConnectionAdapter {
  static final int MOST_STREAMS = 256;

  /** Its tables of headers, a frame that has not ended, and {@link #UNCOUNTED}. */
  private static final int BYTES_FOR_A_CONNECTION = 32 * 1024;

  /** So that a few hits at a time take no lock. */
  private static final int UNCOUNTED = 8 * 1024;

  private static final int BYTES_FOR_A_STREAM = 2048;
  private static final int BYTES_FOR_A_FRAME = 128;

  private final Http2ConnectionHandler http2;
  private final ClientConnection connection;
  private final Map<Integer, Long> bytesByStream = new HashMap<>();
  private long total;

  private Http2RequestMeter(Http2ConnectionHandler http2, ClientConnection connection) {
    this.http2 = http2;
    this.connection = connection;
  }

  static void install(Http2ConnectionHandler http2, ClientConnection connection) {
    Http2RequestMeter meter = new Http2RequestMeter(http2, connection);
    connection.holdBuffers(BYTES_FOR_A_CONNECTION);
    // Netty would wait for the client to acknowledge the limit.
    http2.connection().remote().maxActiveStreams(MOST_STREAMS);
    http2.connection().addListener(meter);
    meter.listen();
  }

  @Override
  public void onStreamClosed(Http2Stream stream) {
    Long bytes = bytesByStream.remove(stream.id());
    connection.finishedRequest();
    count(bytes == null ? 0 : -bytes);
  }

  /** Vert.x sets a new listener when the client's first settings come. */
  private void listen() {
    if (!(http2.decoder().frameListener() instanceof Frames)) {
      http2.decoder().frameListener(new Frames());
    }
  }

  private void add(int streamId, long bytes) {
    if (http2.connection().stream(streamId) != null) {
      bytesByStream.merge(streamId, bytes, Long::sum);
      count(bytes);
    }
  }

  private void count(long bytes) {
    total += bytes;
    connection.holdRequests(Math.max(0, total - UNCOUNTED));
  }

  private final class Frames extends Http2FrameListenerDecorator {
    Frames() {
      super(http2.decoder().frameListener());
    }

    @Override
    public void onSettingsRead(ChannelHandlerContext context, Http2Settings settings)
        throws Http2Exception {
      super.onSettingsRead(context, settings);
      listen();
      // A client may offer gigabytes for remembering the headers that it was sent.
      var sent = http2.encoder().configuration().headersConfiguration();
      if (sent.maxHeaderTableSize() > Http2CodecUtil.DEFAULT_HEADER_TABLE_SIZE) {
        sent.maxHeaderTableSize(Http2CodecUtil.DEFAULT_HEADER_TABLE_SIZE);
      }
    }

    @Override
    public void onHeadersRead(
        ChannelHandlerContext context,
        int streamId,
        Http2Headers headers,
        int dependency,
        short weight,
        boolean exclusive,
        int padding,
        boolean endsStream)
        throws Http2Exception {
      if (connection.isClosing()) {
        http2.connection().stream(streamId).close();
        return;
      }
      long bytes = BYTES_FOR_A_STREAM;
      for (Map.Entry<CharSequence, CharSequence> header : headers) {
        bytes +=
            Http1Decoder.BYTES_FOR_A_HEADER + header.getKey().length() + header.getValue().length();
      }
      add(streamId, bytes);
      // Vert.x knows only the lower case, and Java's client sends "100-Continue".
      if (headers.contains(HttpHeaderNames.EXPECT, HttpHeaderValues.CONTINUE, true)) {
        headers.set(HttpHeaderNames.EXPECT, HttpHeaderValues.CONTINUE);
      }
      super.onHeadersRead(
          context, streamId, headers, dependency, weight, exclusive, padding, endsStream);
      // One read can ask for hundreds of answers before any is flushed.
      if (connection.queuedFrameBytes() > Budget.SMALL) {
        connection.measureAnswers();
      }
    }

    @Override
    public int onDataRead(
        ChannelHandlerContext context, int streamId, ByteBuf data, int padding, boolean endsStream)
        throws Http2Exception {
      if (connection.countsBodyAfter(bytesByStream.getOrDefault(streamId, 0L))) {
        add(streamId, BYTES_FOR_A_FRAME + data.readableBytes());
      }
      return super.onDataRead(context, streamId, data, padding, endsStream);
    }
  }
}
