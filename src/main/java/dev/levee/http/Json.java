package dev.levee.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import dev.levee.base.Body;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Map;

/** JSON that comes back as it was given: no number is rounded and no key is moved. */
public final class Json {
  /** The most bytes in a body or an import line. */
  public static final int LARGEST = 1 << 20;

  private static final int DEEPEST = 32;

  /** A megabyte of brackets would take thirty as a tree. The largest slot has 200,000 tokens. */
  private static final int MOST_TOKENS = 220_000;

  private static final int LONGEST_MESSAGE = 200;
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  private static final JsonMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(DEEPEST)
                          .maxTokenCount(MOST_TOKENS)
                          .build())
                  .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                  .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
                  .build())
          .enable(
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private Json() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static ArrayNode array() {
    return MAPPER.createArrayNode();
  }

  public static Body encode(JsonNode document) {
    try {
      return new Body(MAPPER.writeValueAsBytes(document));
    } catch (JsonProcessingException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  public static String text(JsonNode document) {
    try {
      return MAPPER.writeValueAsString(document);
    } catch (JsonProcessingException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Gives the missing node for input that is empty or blank. */
  public static JsonNode parse(byte[] bytes) {
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return parse(text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text);
    } catch (CharacterCodingException failure) {
      throw Problem.malformed("This is not UTF-8 text. Save it as UTF-8.");
    }
  }

  public static JsonNode parse(String text) {
    try {
      return MAPPER.readTree(text);
    } catch (StreamConstraintsException failure) {
      throw Problem.malformed(
          "The JSON is more than "
              + DEEPEST
              + " levels deep, or has too many values or an overlong name or number.");
    } catch (JacksonException failure) {
      throw Problem.malformed(
          "This is not valid JSON: "
              + Ascii.truncate(failure.getOriginalMessage(), LONGEST_MESSAGE, "...")
                  .replaceAll(" \\(start marker.*| \\(bound as.*|\\p{Cs}", ""));
    } catch (NumberFormatException failure) {
      throw Problem.malformed("The JSON has a number that is out of range.");
    }
  }

  /** RFC 7386. Nulls at the top stay, as fields to be checked and then taken for absent. */
  public static JsonNode mergePatch(JsonNode target, JsonNode patch) {
    return merge(target, patch, true);
  }

  private static JsonNode merge(JsonNode target, JsonNode patch, boolean keepsNulls) {
    if (!patch.isObject()) {
      return patch;
    }
    ObjectNode merged = target instanceof ObjectNode existing ? existing : object();
    for (Map.Entry<String, JsonNode> field : patch.properties()) {
      if (field.getValue().isNull() && !keepsNulls) {
        merged.remove(field.getKey());
      } else {
        merged.set(field.getKey(), merge(merged.path(field.getKey()), field.getValue(), false));
      }
    }
    return merged;
  }
}
