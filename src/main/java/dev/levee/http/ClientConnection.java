package dev.levee.http;

import static java.util.Objects.requireNonNull;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.util.AttributeKey;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.impl.ConnectionBase;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * What one connection holds of the {@link ConnectionBounds}, as its meters report it, and how long
 * its client may take. Only {@link #close} and the trust are for other threads than its own.
 */
final class ClientConnection {
  private static final AttributeKey<ClientConnection> KEY = AttributeKey.valueOf("levee.client");

  /** The socket, its handlers and their buffers. */
  private static final int OWN_BYTES = 4096;

  /** Beyond this, a trusted client's body is an {@link Upload}, which has bounds of its own. */
  private static final int LARGEST_COUNTED_BODY = Budget.SMALL;

  /** An HTTP/2 client that leaves more unread gets no further answers until it reads. */
  private static final int MOST_QUEUED_FRAME_BYTES = 256 * 1024;

  private static final Duration TO_SEND_A_HEAD = Duration.ofSeconds(10);
  private static final Duration TO_READ_ON = Duration.ofSeconds(60);

  /** Kept by {@link WaitingReads}, on any thread. */
  final AtomicInteger waitingReads = new AtomicInteger();

  private final Channel channel;
  private final ConnectionBounds bounds;
  private final Allowance.Share itself;
  private final Allowance.Share requests;
  private final Allowance.Share answers;
  private final Deadline headDeadline = new Deadline(TO_SEND_A_HEAD);
  private final Deadline readDeadline = new Deadline(TO_READ_ON);
  private final Queue<Runnable> putOff = new ArrayDeque<>(0);
  private ReadTurns.@Nullable Place place;
  private boolean resuming;
  private long queuedFrameBytes;
  private boolean released;
  private volatile boolean trusted;
  private volatile boolean closing;

  ClientConnection(Channel channel, ConnectionBounds bounds) {
    this.channel = channel;
    this.bounds = bounds;
    itself = bounds.connections.shareOf(this);
    requests = bounds.requests.shareOf(this);
    answers = bounds.answers.shareOf(this);
    channel.attr(KEY).set(this);
  }

  static ClientConnection of(HttpServerRequest request) {
    return requireNonNull(((ConnectionBase) request.connection()).channel().attr(KEY).get());
  }

  /** One of the shop's own services uses it, so it is read first and closed last. */
  void trust() {
    trusted = true;
  }

  boolean isTrusted() {
    return trusted;
  }

  boolean isClosing() {
    return closing;
  }

  boolean mayRead() {
    if (place == null) {
      place = bounds.turnsOf(channel.eventLoop()).join();
    }
    return !bounds.isBehindWithClosing() && (trusted || place.mayRead());
  }

  /** Starts on a request now, or once the client has read what it asked for before. */
  void whenReading(Runnable request) {
    if (putOff.isEmpty() && isReading()) {
      request.run();
    } else if (putOff.size() < Http2RequestMeter.MOST_STREAMS) {
      putOff.add(request);
    } else {
      close();
    }
  }

  /** Whether more of a request counts, of which so much has come. */
  boolean countsBodyAfter(long bytes) {
    return !trusted || bytes < LARGEST_COUNTED_BODY;
  }

  /** What its protocol keeps for as long as the connection lasts. */
  void holdBuffers(long bytes) {
    hold(itself, OWN_BYTES + bytes);
  }

  void holdRequests(long bytes) {
    hold(requests, bytes);
  }

  void awaitRestOfHead(boolean awaited) {
    headDeadline.runIf(awaited);
  }

  void finishedRequest() {
    itself.progress();
    if (requests.bytes() > 0) {
      requests.progress();
    }
  }

  /** HTTP/2 keeps answers ahead of the socket, until the client grants room for them. */
  long queuedFrameBytes() {
    return queuedFrameBytes;
  }

  void addQueuedFrameBytes(long bytes) {
    queuedFrameBytes += bytes;
    if (!putOff.isEmpty() && isReading() && !resuming) {
      resuming = true;
      channel.eventLoop().execute(this::resume);
    }
  }

  /** Counts the unread answers, and returns the part that waits for the socket. */
  long measureAnswers() {
    var unsent = channel.unsafe().outboundBuffer();
    long waiting = unsent == null ? 0 : unsent.totalPendingWriteBytes();
    hold(answers, waiting + queuedFrameBytes);
    readDeadline.runIf(answers.bytes() > 0);
    return waiting;
  }

  /** The client has taken the oldest of its unread answers. */
  void readOn() {
    if (answers.bytes() > 0) {
      answers.progress();
      readDeadline.runIf(false);
    }
  }

  /** Closing in the usual way would wait for a client that has stopped reading. */
  void close() {
    if (!closing) {
      closing = true;
      channel.eventLoop().execute(this::closeSocket);
    }
  }

  void release() {
    released = true;
    itself.hold(0);
    requests.hold(0);
    answers.hold(0);
    headDeadline.runIf(false);
    readDeadline.runIf(false);
  }

  private boolean isReading() {
    return trusted || queuedFrameBytes <= MOST_QUEUED_FRAME_BYTES;
  }

  private void resume() {
    resuming = false;
    while (!putOff.isEmpty() && isReading() && channel.isActive()) {
      putOff.remove().run();
    }
  }

  private void hold(Allowance.Share share, long bytes) {
    if (!released) {
      share.hold(bytes);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void closeSocket() {
    ChannelHandlerContext first = channel.pipeline().firstContext();
    if (first != null && channel.isOpen()) {
      if (answers.bytes() > 0) {
        // A reset, so that the kernel drops its part of the answers too.
        channel.config().setOption(ChannelOption.SO_LINGER, 0);
      }
      first.close();
    }
  }

  /** Closes the connection if it runs for too long. */
  private final class Deadline {
    private final Duration limit;
    private @Nullable Future<?> timer;

    Deadline(Duration limit) {
      this.limit = limit;
    }

    void runIf(boolean running) {
      if (running && timer == null && !released) {
        timer =
            channel
                .eventLoop()
                .schedule(ClientConnection.this::close, limit.toNanos(), TimeUnit.NANOSECONDS);
      } else if (!running && timer != null) {
        timer.cancel(false);
        timer = null;
      }
    }
  }
}
