package dev.levee.documents;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.levee.http.Json;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The column of free attributes. Plain SQL may have left any text in it, which must not spoil the
 * document, or the page or export that the document is in.
 */
public final class Attributes {
  private static final JsonFactory JSON = new JsonFactory();

  private Attributes() {}

  /** An object on one line. Text that is no JSON object is that object's {@code _text}. */
  public static String asJson(String stored) {
    // In valid JSON a line break can only be white space.
    return isObject(stored)
        ? stored.replace('\n', ' ').replace('\r', ' ')
        : Json.text(Json.object().put("_text", stored));
  }

  /** What to store after a patch: the old text, if the patch has left its JSON as it was. */
  public static @Nullable String patched(@Nullable String before, @Nullable String after) {
    return before != null && asJson(before).equals(after) ? before : after;
  }

  private static boolean isObject(String text) {
    try (JsonParser parser = JSON.createParser(text)) {
      return parser.nextToken() == JsonToken.START_OBJECT
          && parser.skipChildren().nextToken() == null;
    } catch (IOException invalid) {
      return false;
    }
  }
}
