package dev.levee.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.vertx.core.buffer.Buffer;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cuts a stream into numbered lines, and holds no more than one line of it. */
public final class Lines {
  /** {@code bytes} is null for a line that is too long. */
  public record Line(long number, @Nullable Buffer bytes) {
    /** The missing node for a blank line. */
    public JsonNode json() {
      if (bytes == null) {
        throw new Problem(413, "too-large", "The line is larger than 1 MB.");
      }
      return Json.parse(bytes.getBytes());
    }
  }

  private final ByteArrayOutputStream partial = new ByteArrayOutputStream();
  private final int longest;
  private boolean overlong;
  private long number;

  public Lines(int longest) {
    this.longest = longest;
  }

  /** The lines that the piece completes. */
  public List<Line> feed(byte[] piece) {
    List<Line> lines = new ArrayList<>();
    int start = 0;
    for (int i = 0; i < piece.length; i++) {
      if (piece[i] == '\n') {
        append(piece, start, i);
        lines.add(end());
        start = i + 1;
      }
    }
    append(piece, start, piece.length);
    return lines;
  }

  /** The last line, which needs no line end. */
  public Line end() {
    byte[] bytes = partial.toByteArray();
    int length =
        bytes.length > 0 && bytes[bytes.length - 1] == '\r' ? bytes.length - 1 : bytes.length;
    Line line =
        new Line(
            ++number,
            overlong || length > longest
                ? null
                : Buffer.buffer(length).appendBytes(bytes, 0, length));
    partial.reset();
    overlong = false;
    return line;
  }

  private void append(byte[] piece, int from, int to) {
    // With room for a carriage return.
    overlong |= partial.size() + to - from > longest + 1;
    if (!overlong) {
      partial.write(piece, from, to - from);
    }
  }
}
