package dev.levee.catalog;

import org.jspecify.annotations.Nullable;

/**
 * Something that the shop sells.
 *
 * @param price in minor units of the currency
 * @param attributes a JSON object, as text
 */
public record Product(
    String id,
    String name,
    @Nullable String description,
    @Nullable String category,
    long price,
    String currency,
    @Nullable String attributes) {}
