package dev.levee.http;

import io.netty.channel.EventLoop;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What all clients together can make a pod hold: their connections, the requests that they have
 * sent or begun, and the answers that they have not read.
 *
 * <p>A bound that is reached closes the slowest connections. Refusing new ones would hand the pod
 * to whoever filled it first. The three are apart so that a flood of one kind closes only
 * connections that hold that kind: a client that has read its answers is safe from all who do not.
 */
final class ConnectionBounds {
  private static final int PART_OF_HEAP = 12;

  final Allowance connections;
  final Allowance requests;
  final Allowance answers;

  private final long each;
  private final AtomicLong closingBytes = new AtomicLong();
  private final Map<EventLoop, ReadTurns> turns = new ConcurrentHashMap<>();

  ConnectionBounds(long heap) {
    each = heap / PART_OF_HEAP;
    connections = new Allowance("open connections", each, closingBytes);
    requests = new Allowance("unfinished requests", each, closingBytes);
    answers = new Allowance("unread answers", each, closingBytes);
  }

  /** Closing takes an event loop's next turn, so a flood would outrun it if reading went on. */
  boolean isBehindWithClosing() {
    return closingBytes.get() > each / 2;
  }

  ReadTurns turnsOf(EventLoop loop) {
    return turns.computeIfAbsent(loop, ReadTurns::new);
  }
}
