package dev.levee.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.RecvByteBufAllocator;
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
  private static final int SMALLEST_READ = 64;
  private static final int FIRST_READ = 2048;

  /** One byte of an unfinished request keeps the whole buffer that it came in. */
  private static final int LARGEST_READ = 16 * 1024;

  final Allowance connections;
  final Allowance requests;
  final Allowance answers;

  private final long each;
  private final AtomicLong closingBytes = new AtomicLong();

  ConnectionBounds(long heap) {
    each = heap / PART_OF_HEAP;
    connections = new Allowance("open connections", each, closingBytes);
    requests = new Allowance("unfinished requests", each, closingBytes);
    answers = new Allowance("unread answers", each, closingBytes);
  }

  /**
   * An event loop reads all its ready sockets before it finishes closing any, so a flood could
   * outrun the closing. While that is behind, the buffers are empty, and the input waits in the
   * kernel for the loop's next turn.
   */
  @SuppressWarnings("deprecation") // Netty deprecates the handle, and has no other to return.
  RecvByteBufAllocator readBuffers() {
    return new AdaptiveRecvByteBufAllocator(SMALLEST_READ, FIRST_READ, LARGEST_READ) {
      @Override
      public Handle newHandle() {
        return new DelegatingHandle(super.newHandle()) {
          @Override
          public ByteBuf allocate(ByteBufAllocator allocator) {
            return closingBytes.get() > each / 2
                ? Unpooled.EMPTY_BUFFER
                : super.allocate(allocator);
          }
        };
      }
    };
  }
}
