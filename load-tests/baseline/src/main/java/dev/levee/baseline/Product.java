package dev.levee.baseline;

import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.PositiveOrZero;
import jakarta.validation.constraints.Size;
import org.jspecify.annotations.Nullable;

record Product(
    String id,
    @NotBlank @Size(max = 255) String name,
    @Nullable String description,
    @Nullable @Size(max = 64) String category,
    @PositiveOrZero long price,
    @NotNull @Size(min = 3, max = 3) String currency) {

  Product withId(String newId) {
    return new Product(newId, name, description, category, price, currency);
  }
}
