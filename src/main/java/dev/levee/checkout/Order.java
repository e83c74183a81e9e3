package dev.levee.checkout;

import com.google.common.hash.HashCode;
import dev.levee.documents.Attempt;
import dev.levee.http.Call;
import dev.levee.http.Conditions;
import dev.levee.http.Fields;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Something to be done to a reservation. */
sealed interface Order {
  long LONGEST_HOLD_SECONDS = 604_800;
  long USUAL_HOLD_SECONDS = 1800;

  /** The items that it may take more of. */
  List<Wanted> cart();

  /** An order for a reservation that exists. */
  sealed interface Amend extends Order {
    String id();

    Conditions conditions();
  }

  record Create(Attempt attempt, @Nullable String userId, List<Wanted> cart, long holdSeconds)
      implements Order {
    static Create parse(Call call) {
      HashCode key = Attempt.key(call, "reservation");
      Fields fields = Fields.of(call.json(), "userId", "lines", "holdSeconds");
      String userId = fields.has("userId") ? fields.id("userId") : null;
      List<Wanted> cart = Wanted.parse(fields);
      long hold =
          Objects.requireNonNullElse(
              fields.optionalNumber("holdSeconds", 1, LONGEST_HOLD_SECONDS), USUAL_HOLD_SECONDS);
      // The key is in the hash so that it cannot lead back to a user who has been erased.
      HashCode request =
          Attempt.hash(
              call.header(Attempt.HEADER)
                  + "\n"
                  + Objects.toString(userId, "")
                  + "/"
                  + hold
                  + "\n"
                  + Wanted.meaning(cart));
      return new Create(new Attempt(key, request), userId, cart, hold);
    }
  }

  /** An empty cart, or no {@code holdSeconds}, leaves that part as it is. */
  record Change(String id, Conditions conditions, List<Wanted> cart, @Nullable Long holdSeconds)
      implements Amend {
    static Change parse(String id, Call call) {
      Fields fields = Fields.of(call.json(), "lines", "holdSeconds");
      return new Change(
          id,
          call.conditions(),
          fields.has("lines") ? Wanted.parse(fields) : List.of(),
          fields.optionalNumber("holdSeconds", 1, LONGEST_HOLD_SECONDS));
    }
  }

  record Move(String id, Conditions conditions, Status to) implements Amend {
    @Override
    public List<Wanted> cart() {
      return List.of();
    }
  }
}
