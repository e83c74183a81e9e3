package dev.levee.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2RemoteFlowController;
import io.netty.handler.codec.http2.Http2Stream;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Counts the answers that wait for an HTTP/2 client to grant room for them. They are in Netty's
 * flow controller, which does not tell how much it holds, so this stands in front of it.
 */
final class Http2AnswerMeter implements Http2RemoteFlowController {
  private final Http2RemoteFlowController controller;
  private final ClientConnection connection;

  /** Oldest first. */
  private final Set<QueuedFrame> queued = new LinkedHashSet<>();

  private Http2AnswerMeter(Http2RemoteFlowController controller, ClientConnection connection) {
    this.controller = controller;
    this.connection = connection;
  }

  static void install(Http2ConnectionHandler http2, ClientConnection connection) {
    var client = http2.connection().remote();
    client.flowController(new Http2AnswerMeter(client.flowController(), connection));
  }

  @Override
  public void addFlowControlled(Http2Stream stream, FlowControlled frame) {
    QueuedFrame counted = new QueuedFrame(stream, frame);
    queued.add(counted);
    connection.addQueuedFrameBytes(counted.bytes);
    controller.addFlowControlled(stream, counted);
  }

  @Override
  public void channelHandlerContext(ChannelHandlerContext context) throws Http2Exception {
    controller.channelHandlerContext(context);
  }

  @Override
  public ChannelHandlerContext channelHandlerContext() {
    return controller.channelHandlerContext();
  }

  @Override
  public void initialWindowSize(int size) throws Http2Exception {
    controller.initialWindowSize(size);
  }

  @Override
  public int initialWindowSize() {
    return controller.initialWindowSize();
  }

  @Override
  public int windowSize(Http2Stream stream) {
    return controller.windowSize(stream);
  }

  @Override
  public void incrementWindowSize(Http2Stream stream, int delta) throws Http2Exception {
    controller.incrementWindowSize(stream, delta);
  }

  @Override
  public boolean hasFlowControlled(Http2Stream stream) {
    return controller.hasFlowControlled(stream);
  }

  @Override
  public void writePendingBytes() throws Http2Exception {
    controller.writePendingBytes();
  }

  @Override
  public void listener(Listener listener) {
    controller.listener(listener);
  }

  @Override
  public boolean isWritable(Http2Stream stream) {
    return controller.isWritable(stream);
  }

  @Override
  public void channelWritabilityChanged() throws Http2Exception {
    controller.channelWritabilityChanged();
  }

  @Override
  public void updateDependencyTree(int child, int parent, short weight, boolean exclusive) {
    controller.updateDependencyTree(child, parent, weight, exclusive);
  }

  /** It counts in full until it ends, since its last byte keeps all of its buffer. */
  private final class QueuedFrame implements FlowControlled {
    private final Http2Stream stream;
    private final FlowControlled frame;
    private final int bytes;

    QueuedFrame(Http2Stream stream, FlowControlled frame) {
      this.stream = stream;
      this.frame = frame;
      bytes = frame.size();
    }

    @Override
    public int size() {
      return frame.size();
    }

    @Override
    public void write(ChannelHandlerContext context, int allowedBytes) {
      frame.write(context, allowedBytes);
    }

    @Override
    public void writeComplete() {
      end();
      frame.writeComplete();
    }

    @Override
    public void error(ChannelHandlerContext context, Throwable cause) {
      end();
      // A reset would fail too, and Vert.x would tell every other stream of each such failure.
      if (!context.channel().isActive()) {
        stream.resetSent();
      }
      frame.error(context, cause);
    }

    @Override
    public boolean merge(ChannelHandlerContext context, FlowControlled next) {
      return false;
    }

    private void end() {
      boolean oldest = !queued.isEmpty() && queued.iterator().next() == this;
      if (queued.remove(this)) {
        connection.addQueuedFrameBytes(-bytes);
      }
      if (oldest) {
        connection.readOn();
      }
    }
  }
}
