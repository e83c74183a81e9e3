package dev.levee.documents;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.levee.http.Call;
import dev.levee.http.Problem;
import java.util.Arrays;

/**
 * A request under its Idempotency-Key, both as hashes.
 *
 * @param request of what the request means, so that its layout may differ in a retry
 */
public record Attempt(HashCode key, HashCode request) {
  public static final String HEADER = "Idempotency-Key";
  private static final int LONGEST_KEY = 255;
  private static final int HASH_BYTES = 16;

  /** Keys of different {@code scope}s never meet. */
  public static HashCode key(Call call, String scope) {
    String key = call.header(HEADER);
    if (key == null || key.isBlank()) {
      throw new Problem(400, "idempotency-key-required", "This needs an Idempotency-Key header.")
          .at(HEADER);
    }
    if (key.length() > LONGEST_KEY) {
      throw Problem.invalid(HEADER, "must be at most " + LONGEST_KEY + " characters");
    }
    return hash(scope + "/" + key);
  }

  public static HashCode hash(String text) {
    return HashCode.fromBytes(
        Arrays.copyOf(Hashing.sha256().hashString(text, UTF_8).asBytes(), HASH_BYTES));
  }

  static Problem reused() {
    return new Problem(422, "idempotency-key-reused", "This key was used with another request.")
        .at(HEADER);
  }
}
