package dev.levee.http;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.impl.HttpServerRequestInternal;
import java.util.ArrayDeque;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends large answers a piece at a time, as their clients read, from the documents that they are
 * made of. A document that is not sent yet stays in memory even if its cache drops it, so those are
 * bounded. Each counts once, however many answers hold it and however often.
 *
 * <p>To make room, the answers that have gone longest without a read are broken off. One that is
 * still being read gives way only to an answer of ordinary size, and never the shop's own to an
 * anonymous one.
 */
final class LargeAnswers {
  private static final int PIECE = 32 * 1024;
  private static final int BYTES_FOR_A_PART = 16;
  private static final long STALLED_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final long most = Runtime.getRuntime().maxMemory() / 8;
  private final Consumer<HttpServerRequest> abort;
  private final IdentityHashMap<byte[], Integer> holders = new IdentityHashMap<>();

  /** The one that has waited longest for its client is first. */
  private final Set<Answer> underWay = new LinkedHashSet<>();

  private long held;

  LargeAnswers(Consumer<HttpServerRequest> abort) {
    this.abort = abort;
  }

  /** Null if there is no room. One answer alone is always let through. */
  synchronized @Nullable Answer admit(HttpServerRequest request, List<byte[]> parts) {
    Answer answer = new Answer(request, parts);
    parts.forEach(this::hold);
    // By its whole size: one that shares its documents with a huge answer is huge too.
    boolean ordinary = parts.stream().distinct().mapToLong(part -> part.length).sum() <= most / 4;
    if (held > most) {
      for (Answer other : List.copyOf(underWay)) {
        boolean yields = (ordinary && (answer.trusted || !other.trusted)) || other.isStalled();
        if (held > most && yields) {
          drop(other);
          other.context.runOnContext(ignored -> other.breakOff());
        }
      }
    }
    if (held > most && !underWay.isEmpty()) {
      drop(answer);
      return null;
    }
    underWay.add(answer);
    return answer;
  }

  /** Null for an answer that has been dropped. */
  private synchronized @Nullable Buffer nextPiece(Answer answer) {
    if (!underWay.remove(answer)) {
      return null;
    }
    Buffer piece = Buffer.buffer(PIECE);
    while (piece.length() < PIECE && !answer.parts.isEmpty()) {
      byte[] part = answer.parts.element();
      int length = Math.min(PIECE - piece.length(), part.length - answer.offset);
      piece.appendBytes(part, answer.offset, length);
      answer.offset += length;
      if (answer.offset == part.length) {
        release(answer.parts.remove());
        answer.offset = 0;
      }
    }
    answer.readAt = System.nanoTime();
    if (!answer.parts.isEmpty()) {
      underWay.add(answer);
    } else {
      answer.complete = true;
    }
    return piece;
  }

  private synchronized void drop(Answer answer) {
    underWay.remove(answer);
    answer.parts.forEach(this::release);
    answer.parts.clear();
  }

  private void hold(byte[] part) {
    if (holders.merge(part, 1, Integer::sum) == 1) {
      held += part.length;
    }
    held += BYTES_FOR_A_PART;
  }

  private void release(byte[] part) {
    if (holders.computeIfPresent(part, (same, count) -> count == 1 ? null : count - 1) == null) {
      held -= part.length;
    }
    held -= BYTES_FOR_A_PART;
  }

  final class Answer {
    private final HttpServerRequest request;
    private final Context context;
    private final boolean trusted;
    private final Queue<byte[]> parts;
    private final Promise<Void> over = Promise.promise();
    private int offset;
    private long readAt = System.nanoTime();
    private boolean complete;

    private Answer(HttpServerRequest request, List<byte[]> parts) {
      this.request = request;
      this.parts = new ArrayDeque<>(parts);
      context = ((HttpServerRequestInternal) request).context();
      trusted = ClientConnection.of(request).isTrusted();
    }

    /** Succeeds once the response has ended, or has been broken off. */
    Future<Void> send() {
      sendPiece();
      return over.future();
    }

    private void sendPiece() {
      Buffer piece = nextPiece(this);
      if (piece == null) {
        return;
      }
      if (complete) {
        request.response().end(piece);
        over.tryComplete();
        return;
      }
      request
          .response()
          .write(piece)
          .onComplete(
              // Other connections get their turn between two pieces.
              taken -> context.runOnContext(ignored -> sendPiece()),
              failure -> {
                drop(this);
                breakOff();
              });
    }

    private void breakOff() {
      abort.accept(request);
      over.tryComplete();
    }

    private boolean isStalled() {
      return System.nanoTime() - readAt > STALLED_NANOS;
    }
  }
}
