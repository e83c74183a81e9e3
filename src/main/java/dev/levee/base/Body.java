package dev.levee.base;

import com.google.common.hash.Hashing;
import io.vertx.core.http.HttpHeaders;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** An encoded JSON document with its ETag, ready to be sent any number of times. */
public final class Body {
  private final byte[] bytes;
  private final long hash;
  private final CharSequence etag;

  public Body(byte[] bytes) {
    this(bytes, Hashing.farmHashFingerprint64().hashBytes(bytes).asLong());
  }

  /** For a document that is put together from others, whose hashes are known. */
  public Body(byte[] bytes, long hash) {
    this.bytes = bytes;
    this.hash = hash;
    this.etag = HttpHeaders.createOptimized('"' + HexFormat.of().toHexDigits(hash) + '"');
  }

  public byte[] bytes() {
    return bytes;
  }

  public long hash() {
    return hash;
  }

  public CharSequence etag() {
    return etag;
  }

  /** About how many bytes of heap this takes. */
  public int weight() {
    return bytes.length + 160;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Body body && Arrays.equals(bytes, body.bytes);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(hash);
  }
}
