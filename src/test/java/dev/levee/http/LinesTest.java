package dev.levee.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LinesTest {
  private static final int LONGEST = 12;
  private static final String OVERLONG = "overlong";

  @Test
  void findsTheSameLinesHoweverTheStreamIsCut() {
    Random random = new Random(2);
    for (int round = 0; round < 2000; round++) {
      List<String> written =
          random.ints(1 + random.nextInt(6), 0, 9).mapToObj("é"::repeat).toList();
      byte[] stream = String.join(random.nextBoolean() ? "\n" : "\r\n", written).getBytes(UTF_8);
      Lines lines = new Lines(LONGEST);
      List<Lines.Line> found = new ArrayList<>();
      for (int from = 0, to; from < stream.length; from = to) {
        to = Math.min(stream.length, from + 1 + random.nextInt(9));
        found.addAll(lines.feed(Arrays.copyOfRange(stream, from, to)));
      }
      found.add(lines.end());
      assertThat(
              found.stream().map(line -> line.bytes() == null ? OVERLONG : line.bytes().toString()))
          .isEqualTo(
              written.stream()
                  .map(line -> line.getBytes(UTF_8).length > LONGEST ? OVERLONG : line)
                  .toList());
      assertThat(found.get(found.size() - 1).number()).isEqualTo(written.size());
    }
  }
}
