package dev.levee.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Preconditions;
import com.google.common.collect.Lists;
import dev.levee.base.Body;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A request's {@code limit} and {@code after}. A cursor is the last id of the page before. */
public record Paging(String after, int limit) {
  private static final int USUAL = 50;
  private static final int MOST = 500;
  private static final int LONGEST_CURSOR = 400;

  /** A page's items, and the cursor of the next page if there is one. */
  public record Page<T>(List<T> items, @Nullable String next) {
    public Body encode(List<Body> bodies) {
      return Splice.items(bodies)
          .text(next == null ? ",\"next\":null}" : ",\"next\":\"" + next + "\"}")
          .toBody();
    }

    public Reply reply(Function<T, Body> encoder) {
      return Reply.ok(encode(Lists.transform(items, encoder::apply)));
    }
  }

  public static Paging of(Call call) {
    String cursor = Objects.requireNonNullElse(call.parameter("after"), "");
    int limit = call.number("limit", USUAL, MOST);
    try {
      Preconditions.checkArgument(cursor.length() <= LONGEST_CURSOR);
      return new Paging(
          UTF_8
              .newDecoder()
              .decode(ByteBuffer.wrap(Base64.getUrlDecoder().decode(cursor)))
              .toString(),
          limit);
    } catch (IllegalArgumentException | CharacterCodingException failure) {
      throw Problem.malformed("after must be the next of an earlier page.").at("after");
    }
  }

  /** How many rows to ask for: one more tells whether there is a next page. */
  public int rows() {
    return limit + 1;
  }

  public <T> Page<T> cut(List<T> rows, Function<T, String> idOf) {
    if (rows.size() <= limit) {
      return new Page<>(rows, null);
    }
    return new Page<>(
        rows.subList(0, limit),
        Base64.getUrlEncoder()
            .withoutPadding()
            .encodeToString(idOf.apply(rows.get(limit - 1)).getBytes(UTF_8)));
  }
}
