package dev.levee.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.FixedRecvByteBufAllocator;
import java.util.function.BooleanSupplier;

/**
 * The buffers that one socket is read into. An empty one puts the read off until the event loop
 * next looks at its sockets.
 */
final class ReadBuffers extends FixedRecvByteBufAllocator {
  /** Small, since one byte of an unfinished request keeps the whole buffer that it came in. */
  private static final int SIZE = 8 * 1024;

  private final BooleanSupplier mayRead;

  ReadBuffers(BooleanSupplier mayRead) {
    super(SIZE);
    this.mayRead = mayRead;
  }

  @Override
  @SuppressWarnings("deprecation") // Netty deprecates the handle, and has no other to return.
  public Handle newHandle() {
    return new DelegatingHandle(super.newHandle()) {
      @Override
      public ByteBuf allocate(ByteBufAllocator allocator) {
        return mayRead.getAsBoolean() ? super.allocate(allocator) : Unpooled.EMPTY_BUFFER;
      }
    };
  }
}
