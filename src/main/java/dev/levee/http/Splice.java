package dev.levee.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import dev.levee.base.Body;
import java.util.ArrayList;
import java.util.List;

/** Puts a document together from encoded parts, without parsing or hashing them again. */
public final class Splice {
  private final List<byte[]> parts = new ArrayList<>();
  private long hash;
  private long size;

  /** JSON syntax, or a value that needs no escaping. */
  public Splice text(String syntax) {
    byte[] bytes = syntax.getBytes(UTF_8);
    return add(bytes, Hashing.farmHashFingerprint64().hashBytes(bytes).asLong());
  }

  public Splice body(Body body) {
    return add(body.bytes(), body.hash());
  }

  /** The start of an object whose first field, {@code items}, lists the documents. */
  public static Splice items(List<Body> items) {
    Splice splice = new Splice().text("{\"items\":[");
    byte[] separator = {};
    byte[] comma = {','};
    for (Body item : items) {
      splice.add(separator, 0).body(item);
      separator = comma;
    }
    return splice.text("]");
  }

  public Body toBody() {
    return new Body(Bytes.concat(parts.toArray(byte[][]::new)), hash);
  }

  List<byte[]> parts() {
    return parts;
  }

  long size() {
    return size;
  }

  /** The one that {@link #toBody} would have. */
  CharSequence etag() {
    return new Body(new byte[0], hash).etag();
  }

  private Splice add(byte[] bytes, long bytesHash) {
    parts.add(bytes);
    size += bytes.length;
    // Depends on the order of the parts.
    hash = Long.rotateLeft((hash ^ bytesHash) * 0x9E3779B97F4A7C15L, 31);
    return this;
  }
}
