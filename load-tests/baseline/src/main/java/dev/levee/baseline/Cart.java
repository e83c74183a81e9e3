package dev.levee.baseline;

import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotEmpty;
import jakarta.validation.constraints.Positive;
import jakarta.validation.constraints.Size;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

record Cart(
    @Nullable @Size(max = 64) String userId, @NotEmpty @Size(max = 2_000) List<@Valid Line> lines) {

  record Line(@NotBlank String productId, @Positive int quantity) {}

  SortedMap<String, Long> quantities() {
    SortedMap<String, Long> quantities = new TreeMap<>();
    lines.forEach(line -> quantities.merge(line.productId(), (long) line.quantity(), Long::sum));
    return quantities;
  }
}
