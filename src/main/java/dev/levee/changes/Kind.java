package dev.levee.changes;

import com.google.common.collect.Maps;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the change log records. The names are the ones that the triggers write. */
public enum Kind {
  PRODUCT(19),
  /** A product has entered or left the category. */
  CATEGORY(12),
  USER(17),
  STOCK(17),
  /** The line-up of the deal slot that starts at this second. */
  SLOT(12),
  /** The product has been sold, or given back, in some deal. */
  SALE(13);

  private static final Map<String, Kind> BY_LABEL =
      Maps.uniqueIndex(Arrays.asList(values()), Kind::label);

  /** A pod keeps two to this power of stamps for the kind. */
  final int stampBits;

  Kind(int stampBits) {
    this.stampBits = stampBits;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Null for a kind that a newer release has added. */
  public static @Nullable Kind labelled(String label) {
    return BY_LABEL.get(label);
  }
}
