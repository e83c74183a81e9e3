package dev.levee.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A JSON object from a client, read strictly: nothing is coerced, and a complaint names its field.
 * Null counts as absent.
 */
public final class Fields {
  /** The largest whole number that every JSON reader keeps exactly. */
  public static final long LARGEST_NUMBER = (1L << 53) - 1;

  /** What a TEXT column holds. */
  private static final int LONGEST_TEXT_BYTES = 65_535;

  private final JsonNode object;
  private final String prefix;

  private Fields(JsonNode object, String prefix, List<String> known) {
    this.object = object;
    this.prefix = prefix;
    for (Iterator<String> names = object.fieldNames(); names.hasNext(); ) {
      String name = names.next();
      if (!known.contains(name)) {
        throw invalid(
            Ascii.truncate(name, 64, "...").replaceAll("\\p{Cs}", "?"), "is not a known field");
      }
    }
  }

  /** Refuses any field but the known ones. */
  public static Fields of(JsonNode document, String... known) {
    if (!document.isObject()) {
      throw new Problem(422, "invalid", "The document must be a JSON object.");
    }
    return new Fields(document, "", Arrays.asList(known));
  }

  public Problem invalid(String name, String complaint) {
    return Problem.invalid(prefix + name, complaint);
  }

  public boolean has(String name) {
    return object.hasNonNull(name);
  }

  public String id(String name) {
    return Ids.check(prefix + name, string(name));
  }

  /** The id that the path gave, which the field may repeat; or else the field. */
  public String id(String name, @Nullable String given) {
    if (given == null) {
      return id(name);
    }
    if (has(name) && !string(name).equals(given)) {
      throw invalid(name, "must be the same as in the path");
    }
    return given;
  }

  /** Text that is not blank. */
  public String text(String name, int longest) {
    String text = string(name);
    if (text.isBlank() || text.codePointCount(0, text.length()) > longest) {
      throw invalid(name, "must be 1 to " + longest + " characters, and not blank");
    }
    return text;
  }

  public @Nullable String optionalText(String name, int longest) {
    return has(name) ? text(name, longest) : null;
  }

  public @Nullable String optionalLongText(String name) {
    return has(name) ? fitting(name, string(name)) : null;
  }

  /** Any object, as JSON text. */
  public @Nullable String optionalObject(String name) {
    return has(name)
        ? fitting(
            name, wellFormed(name, Json.text(required(name, JsonNode::isObject, "an object"))))
        : null;
  }

  public long number(String name, long least, long most) {
    JsonNode value = object.path(name);
    if (!value.isIntegralNumber()
        || !value.canConvertToLong()
        || value.longValue() < least
        || value.longValue() > most) {
      throw invalid(
          name, has(name) ? "must be a whole number from " + least + " to " + most : "is required");
    }
    return value.longValue();
  }

  public @Nullable Long optionalNumber(String name, long least, long most) {
    return has(name) ? number(name, least, most) : null;
  }

  public boolean flag(String name, boolean fallback) {
    return has(name)
        ? required(name, JsonNode::isBoolean, "true or false").booleanValue()
        : fallback;
  }

  public List<Fields> objects(String name, int least, int most, String... known) {
    JsonNode array = required(name, JsonNode::isArray, "an array");
    if (array.size() < least || array.size() > most) {
      throw invalid(name, "must have " + least + " to " + most + " elements");
    }
    List<Fields> elements = new ArrayList<>(array.size());
    for (JsonNode element : array) {
      String place = name + "[" + elements.size() + "]";
      if (!element.isObject()) {
        throw invalid(place, "must be an object");
      }
      elements.add(new Fields(element, prefix + place + ".", Arrays.asList(known)));
    }
    return elements;
  }

  private String string(String name) {
    return wellFormed(name, required(name, JsonNode::isTextual, "a string").textValue());
  }

  private JsonNode required(String name, Predicate<JsonNode> type, String expected) {
    if (!type.test(object.path(name))) {
      throw invalid(name, has(name) ? "must be " + expected : "is required");
    }
    return object.path(name);
  }

  private String wellFormed(String name, String text) {
    if (!UTF_8.newEncoder().canEncode(text)) {
      throw invalid(name, "holds half of a surrogate pair");
    }
    return text;
  }

  private String fitting(String name, String text) {
    if (Utf8.encodedLength(text) > LONGEST_TEXT_BYTES) {
      throw invalid(name, "must be at most " + LONGEST_TEXT_BYTES + " bytes");
    }
    return text;
  }
}
