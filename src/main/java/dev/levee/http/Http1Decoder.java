package dev.levee.http;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.util.AsciiString;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.impl.VertxHttpRequestDecoder;
import java.util.List;

/** Vert.x's decoder, made to tell how much it holds of a head that has not ended. */
final class Http1Decoder extends VertxHttpRequestDecoder {
  /** However short a header is, it takes this much once it is parsed. */
  static final int BYTES_FOR_A_HEADER = 128;

  private static final int MOST_HEADERS = 200;

  /** The decoder keeps a buffer for its longest line. Up to this, it is part of a connection. */
  private static final int ORDINARY_HEAD = 2048;

  private final ClientConnection connection;
  private int longestHead = ORDINARY_HEAD;
  private int parsedBytes;
  private int headers;
  private int lastMessageBytes;

  Http1Decoder(HttpServerOptions options, ClientConnection connection) {
    super(options);
    this.connection = connection;
  }

  /** The memory of the head or the piece of a body that was passed on last. */
  int lastMessageBytes() {
    return lastMessageBytes;
  }

  /** The memory of what it has been given, and has not passed on. */
  int unfinishedBytes() {
    ByteBuf unparsed = internalBuffer();
    return parsedBytes
        + headers * BYTES_FOR_A_HEADER
        + (unparsed.isReadable() ? unparsed.capacity() : 0);
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf input, List<Object> messages)
      throws Exception {
    if (connection.isClosing()) {
      input.skipBytes(input.readableBytes());
      return;
    }
    int start = input.readerIndex();
    super.decode(context, input, messages);
    parsedBytes += input.readerIndex() - start;
    if (messages.isEmpty()) {
      return;
    }
    if (parsedBytes > longestHead && (headers > 0 || messages.get(0) instanceof HttpRequest)) {
      longestHead = parsedBytes;
      connection.holdBuffers(2L * longestHead);
    }
    lastMessageBytes = parsedBytes + headers * BYTES_FOR_A_HEADER;
    parsedBytes = 0;
    headers = 0;
  }

  @Override
  protected AsciiString splitHeaderName(byte[] line, int start, int length) {
    if (++headers > MOST_HEADERS) {
      throw new TooLongHttpHeaderException("More than " + MOST_HEADERS + " headers");
    }
    return super.splitHeaderName(line, start, length);
  }
}
