package dev.levee.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.levee.base.Body;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A request's {@code limit} and {@code after}. A cursor is the last id of the page before. */
public record Paging(String after, int limit) {
  private static final int USUAL = 50;
  private static final int MOST = 500;
  private static final int LONGEST_CURSOR = 400;
  public static final int PAGE_BYTES = 1 << 20;

  /** A page's items, and the cursor of the next page if there is one. */
  public record Page<T>(List<T> items, @Nullable String next) {
    /** Ends the page early, after the item that takes it past a megabyte. */
    public Page<T> shortened(IntUnaryOperator bytesAt, Function<T, String> idOf) {
      int count = 0;
      for (int bytes = 0; count < items.size() && bytes < PAGE_BYTES; count++) {
        bytes += bytesAt.applyAsInt(count);
      }
      return count < items.size() ? first(count, items, idOf) : this;
    }

    /** {@code bodies} has one element for each item, which is null if that has gone. */
    public Reply reply(List<? extends @Nullable Body> bodies, Function<T, String> idOf) {
      Page<T> page =
          shortened(
              place ->
                  Optional.<Body>ofNullable(bodies.get(place))
                      .map(body -> body.bytes().length)
                      .orElse(0),
              idOf);
      List<Body> present =
          bodies.stream()
              .limit(page.items.size())
              .filter(Objects::nonNull)
              .map(Body.class::cast)
              .toList();
      return Reply.ok(
          Splice.items(present)
              .text(page.next == null ? ",\"next\":null}" : ",\"next\":\"" + page.next + "\"}"));
    }
  }

  public static Paging of(Call call) {
    String cursor = Objects.requireNonNullElse(call.parameter("after"), "");
    int limit = call.number("limit", USUAL, MOST);
    if (cursor.length() > LONGEST_CURSOR) {
      throw strangeCursor();
    }
    try {
      return new Paging(
          UTF_8
              .newDecoder()
              .decode(ByteBuffer.wrap(Base64.getUrlDecoder().decode(cursor)))
              .toString(),
          limit);
    } catch (IllegalArgumentException | CharacterCodingException failure) {
      throw strangeCursor();
    }
  }

  public static Problem strangeCursor() {
    return Problem.malformed("after must be the next of an earlier page.").at("after");
  }

  /** How many rows to ask for: one more tells whether there is a next page. */
  public int rows() {
    return limit + 1;
  }

  public <T> Page<T> cut(List<T> rows, Function<T, String> idOf) {
    return rows.size() <= limit ? new Page<>(rows, null) : first(limit, rows, idOf);
  }

  public <T> Reply reply(List<T> rows, Function<T, String> idOf, Function<T, Body> encoder) {
    Page<T> page = cut(rows, idOf);
    return page.reply(page.items().stream().map(encoder).toList(), idOf);
  }

  private static <T> Page<T> first(int count, List<T> rows, Function<T, String> idOf) {
    return new Page<>(
        rows.subList(0, count),
        Base64.getUrlEncoder()
            .withoutPadding()
            .encodeToString(idOf.apply(rows.get(count - 1)).getBytes(UTF_8)));
  }
}
