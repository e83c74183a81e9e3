package dev.levee.http;

import io.netty.channel.EventLoop;
import java.util.concurrent.TimeUnit;

/**
 * Keeps a flood of requests from holding one event loop for long.
 *
 * <p>Netty reads every ready socket before it runs a timer or hears from MySQL again. In a flood
 * that takes seconds, in which the pod loses its lease and every hit becomes a miss. So clients are
 * read in short turns, and what is left waits in the kernel. A round lasts until each connection
 * that was waiting has had its read, so that those early in Netty's order cannot starve the rest.
 */
final class ReadTurns {
  private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private final EventLoop loop;
  private final Runnable endTurn = this::endTurn;
  private long round;
  private boolean roundGoesOn;
  private boolean inTurn;
  private long turnBegan;
  private boolean someoneWaits;

  ReadTurns(EventLoop loop) {
    this.loop = loop;
  }

  /** A new connection waits for the next round, or a stream of them would never let one end. */
  Place join() {
    return new Place();
  }

  private void endTurn() {
    roundGoesOn = someoneWaits;
    if (!roundGoesOn) {
      round++;
    }
    someoneWaits = false;
    inTurn = false;
  }

  /** One connection's. */
  final class Place {
    private long readInRound = round;

    boolean mayRead() {
      long now = System.nanoTime();
      if (!inTurn) {
        inTurn = true;
        turnBegan = now;
        loop.execute(endTurn);
      }
      boolean hasRead = readInRound == round;
      if (hasRead && roundGoesOn) {
        return false;
      }
      if (now - turnBegan > TURN_NANOS) {
        someoneWaits |= !hasRead;
        return false;
      }
      readInRound = round;
      return true;
    }
  }
}
