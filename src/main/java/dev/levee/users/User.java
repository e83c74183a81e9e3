package dev.levee.users;

import org.jspecify.annotations.Nullable;

/**
 * A customer.
 *
 * @param attributes a JSON object, as text
 */
public record User(String id, String name, String email, @Nullable String attributes) {}
