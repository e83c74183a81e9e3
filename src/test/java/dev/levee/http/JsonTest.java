package dev.levee.http;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.levee.base.Body;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTest {
  @Test
  void keepsOrderDigitsAndCharacters() {
    byte[] given =
        "{\"z\":1.10,\"a\":123456789012345678901234567890,\"m\":\"é😀\"}".getBytes(UTF_8);
    assertThat(Json.encode(Json.parse(given)).bytes()).isEqualTo(given);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{", "{}{}", "{\"a\":1,\"a\":2}", "{'a':1}", "[1e99999999999]", "NaN"})
  void refusesWhatIsNotOneDocument(String text) {
    assertThatThrownBy(() -> Json.parse(text))
        .isInstanceOfSatisfying(
            Problem.class, problem -> assertThat(problem.reply().status()).isEqualTo(400));
  }

  @Test
  void namesTheEncodingAsTheCause() {
    assertThatThrownBy(() -> Json.parse("{}".getBytes(UTF_16))).hasMessageContaining("UTF-8");
  }

  @Test
  void aPatchMergesObjectsAndReplacesAllElse() {
    var merged =
        Json.mergePatch(
            Json.parse("{\"o\":{\"keep\":1,\"drop\":2},\"list\":[1,2]}"),
            Json.parse("{\"o\":{\"drop\":null,\"new\":{\"x\":null}},\"list\":[3]}"));
    assertThat(Json.text(merged)).isEqualTo("{\"o\":{\"keep\":1,\"new\":{}},\"list\":[3]}");
  }

  @Test
  void aSplicedDocumentHasTheSameTagExactlyWhenItHasTheSameBytes() {
    Random random = new Random(3);
    Map<String, String> textByTag = new HashMap<>();
    Map<String, String> tagByText = new HashMap<>();
    for (int round = 0; round < 20_000; round++) {
      List<Body> items =
          new ArrayList<>(
              random
                  .ints(random.nextInt(5), 0, 6)
                  .mapToObj(n -> Json.encode(Json.object().put("n", n)))
                  .toList());
      Collections.shuffle(items, random);
      Body whole = Splice.items(items).text("}").toBody();
      String text = new String(whole.bytes(), UTF_8);
      String tag = whole.etag().toString();
      assertThat(Json.parse(text).path("items")).hasSize(items.size());
      assertThat(textByTag.computeIfAbsent(tag, ignored -> text)).isEqualTo(text);
      assertThat(tagByText.computeIfAbsent(text, ignored -> tag)).isEqualTo(tag);
    }
  }
}
