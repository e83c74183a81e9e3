package dev.levee.http;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Who a verified token speaks for, until it expires. */
public record Caller(@Nullable String userId, Set<String> groups, long expiresAtMillis) {
  static final Caller NOBODY = new Caller(null, Set.of(), Long.MAX_VALUE);

  /** An admin is in every group. */
  public boolean isIn(String group) {
    return groups.contains(group) || groups.contains("admin");
  }

  public boolean is(@Nullable String user) {
    return user != null && user.equals(userId);
  }
}
