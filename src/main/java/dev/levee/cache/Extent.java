package dev.levee.cache;

import java.util.function.IntUnaryOperator;
import java.util.function.ToIntFunction;

/**
 * How many of its keys a reader needs, which may depend on the sizes of their values.
 *
 * @param bytes the size of a value
 * @param count given the size at each place, which it asks for in order
 */
public record Extent<V>(ToIntFunction<V> bytes, ToIntFunction<IntUnaryOperator> count) {
  int bytesOf(Answer<V> answer) {
    return answer.value() == null ? 0 : bytes.applyAsInt(answer.value());
  }
}
