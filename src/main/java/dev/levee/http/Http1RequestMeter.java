package dev.levee.http;

import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;

/**
 * Counts the requests of an HTTP/1 connection from their first byte until they are answered, and
 * hangs up on a client that sends far ahead of its reading. Vert.x would queue without limit.
 */
final class Http1RequestMeter extends ChannelDuplexHandler {
  private static final int DEEPEST = 32;
  private static final long BYTES_FOR_A_REQUEST = 1024;
  private static final long BYTES_FOR_A_PIECE = 128;

  private final Http1Decoder decoder;
  private final ClientConnection connection;

  /** Requests whose response has found no room in the socket yet. */
  private int unanswered;

  private long latestBytes;

  /** Each unanswered request is taken to be as large as the largest, which needs no queue. */
  private long largestBytes;

  private boolean inBody;
  private boolean used;

  /** What is answered within one read is never counted, so a hit takes no lock. */
  private boolean reading;

  Http1RequestMeter(Http1Decoder decoder, ClientConnection connection) {
    this.decoder = decoder;
    this.connection = connection;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    reading = true;
    if (message == LastHttpContent.EMPTY_LAST_CONTENT) {
      inBody = false;
    } else if (message instanceof HttpRequest request) {
      begin(request);
    } else {
      inBody = !(message instanceof LastHttpContent);
      if (unanswered > 0 && connection.countsBodyAfter(latestBytes)) {
        latestBytes += BYTES_FOR_A_PIECE + decoder.lastMessageBytes();
        largestBytes = Math.max(largestBytes, latestBytes);
      }
    }
    if (unanswered > DEEPEST) {
      ReferenceCountUtil.release(message);
    } else {
      context.fireChannelRead(message);
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    reading = false;
    measure();
    context.fireChannelReadComplete();
  }

  /** The connection has gone over to HTTP/2, or has ended. */
  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    connection.awaitRestOfHead(false);
    connection.holdRequests(0);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    if (!endsAnswer(message)) {
      context.write(message, promise);
    } else if (context.channel().isWritable()) {
      answered();
      context.write(message, promise);
    } else {
      context.write(message, promise.unvoid().addListener(sent -> answered()));
    }
  }

  private void begin(HttpRequest request) {
    if (++unanswered > DEEPEST) {
      connection.close();
    }
    if (!used) {
      used = true;
      declineUpgradeWithBody(request.headers());
    }
    inBody = true;
    latestBytes = BYTES_FOR_A_REQUEST + decoder.lastMessageBytes();
    largestBytes = Math.max(largestBytes, latestBytes);
    connection.awaitRestOfHead(false);
  }

  private void answered() {
    if (--unanswered == 0) {
      largestBytes = 0;
    }
    connection.finishedRequest();
    if (!reading) {
      measure();
    }
  }

  private void measure() {
    int unfinished = decoder.unfinishedBytes();
    connection.holdRequests(unanswered * largestBytes + unfinished);
    connection.awaitRestOfHead(unfinished > 0 && unanswered == 0 && !inBody);
  }

  private static boolean endsAnswer(Object message) {
    return message instanceof LastHttpContent
        && !(message instanceof HttpResponse response
            && response.status().codeClass() == HttpStatusClass.INFORMATIONAL);
  }

  /**
   * The body of a request that upgrades to HTTP/2 has the flow control of neither version, and gets
   * no "100 Continue". Such a request is answered in HTTP/1.1, as a server may.
   */
  private static void declineUpgradeWithBody(HttpHeaders headers) {
    String length = headers.get(HttpHeaderNames.CONTENT_LENGTH, "0");
    if (!length.equals("0")
        || headers.contains(HttpHeaderNames.TRANSFER_ENCODING)
        || headers.contains(HttpHeaderNames.EXPECT)) {
      headers.remove(HttpHeaderNames.UPGRADE);
    }
  }
}
