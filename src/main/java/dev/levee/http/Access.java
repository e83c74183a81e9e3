package dev.levee.http;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Who may call an endpoint. It is decided before anything is looked up, so a refusal tells nothing
 * of what exists.
 */
public interface Access {
  /** No token is asked for, and one that is sent is not looked at. */
  Access ANYONE = (caller, call) -> true;

  Access ANY_TOKEN = (caller, call) -> true;
  Access ADMIN = (caller, call) -> caller.isIn("admin");
  Access CHECKOUT = (caller, call) -> caller.isIn("checkout");
  Access WAREHOUSE = (caller, call) -> caller.isIn("warehouse");

  boolean admits(Caller caller, Call call);

  default Access or(Access other) {
    return (caller, call) -> admits(caller, call) || other.admits(caller, call);
  }

  /** The user whose id the request gives, and admins. */
  static Access owner(Function<Call, @Nullable String> userId) {
    return ADMIN.or((caller, call) -> caller.is(userId.apply(call)));
  }
}
