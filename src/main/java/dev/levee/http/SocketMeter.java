package dev.levee.http;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.util.ReferenceCountUtil;

/** A connection's first handler. It counts the connection, and what its socket has not taken. */
final class SocketMeter extends ChannelDuplexHandler {
  private final ClientConnection connection;
  private boolean awaitingSocket;

  SocketMeter(ClientConnection connection) {
    this.connection = connection;
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    connection.holdBuffers(0);
    context.fireChannelActive();
  }

  @Override
  public void channelUnregistered(ChannelHandlerContext context) {
    connection.release();
    context.fireChannelUnregistered();
  }

  /** When Vert.x upgrades a connection to HTTP/2, it removes every handler but its own. */
  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    if (context.channel().isRegistered()) {
      context.pipeline().addFirst(new SocketMeter(connection));
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    if (connection.isClosing()) {
      ReferenceCountUtil.release(bytes);
    } else {
      context.fireChannelRead(bytes);
    }
  }

  @Override
  public void flush(ChannelHandlerContext context) {
    context.flush();
    measure(context);
  }

  /** Netty does not tell when its queue shrinks, but an empty write ends when its turn has come. */
  @SuppressWarnings("FutureReturnValueIgnored")
  private void measure(ChannelHandlerContext context) {
    if (connection.measureAnswers() > 0 && !awaitingSocket) {
      awaitingSocket = true;
      context
          .writeAndFlush(Unpooled.EMPTY_BUFFER)
          // Netty counts a write until its listeners have run.
          .addListener(taken -> context.executor().execute(() -> measureAgain(context)));
    }
  }

  private void measureAgain(ChannelHandlerContext context) {
    awaitingSocket = false;
    if (connection.queuedFrameBytes() == 0) {
      connection.readOn();
    }
    measure(context);
  }
}
