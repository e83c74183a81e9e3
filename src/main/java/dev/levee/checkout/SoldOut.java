package dev.levee.checkout;

import com.google.common.hash.HashCode;
import dev.levee.base.Batcher;
import dev.levee.base.Loop;
import dev.levee.cache.Caches;
import dev.levee.cache.Memo;
import dev.levee.changes.Stamps;
import dev.levee.deals.Quotas;
import dev.levee.deals.Sale;
import dev.levee.deals.Slots;
import dev.levee.documents.Attempts;
import dev.levee.http.Problem;
import dev.levee.inventory.Inventory;
import dev.levee.mysql.Source;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Refuses the crowd that comes after the last unit, without a transaction.
 *
 * <p>A refusal is remembered by what was asked for. That cannot tell a latecomer from a winner who
 * is retrying, so keys are still looked up, hundreds to a query. It never grants anything.
 */
final class SoldOut {
  private record Ask(List<Wanted> cart, boolean guest, long slot) {}

  private static final Set<String> CODES = Set.of("out-of-stock", "deal-sold-out");
  private static final int LARGEST_CART = 10;
  private static final Duration REFUSAL_LIFE = Duration.ofMinutes(1);
  private static final int REFUSAL_BYTES = 4000;
  private static final Batcher.Limits LOOK_UPS =
      new Batcher.Limits(1000, 1, 20_000, Duration.ofMillis(1), Duration.ofMillis(5));

  private final Loop loop;
  private final Slots slots;
  private final Batcher<HashCode, Boolean> usedKeys;
  private final Memo<Ask, Problem> refusals;

  SoldOut(Loop loop, Caches caches, Source source, Slots slots) {
    this.loop = loop;
    this.slots = slots;
    usedKeys = new Batcher<>(loop, LOOK_UPS, keys -> Attempts.areUsed(source, keys));
    refusals =
        caches.memo(
            "refusal",
            1,
            REFUSAL_LIFE,
            (stamps, ask, refusal) -> required(stamps, ask),
            refusal -> REFUSAL_BYTES);
  }

  /** Refuses the order if it is sure to fail, and otherwise attempts it. */
  Uni<Reservation> screen(Order.Create order, Supplier<Uni<Reservation>> attempt) {
    if (order.cart().size() > LARGEST_CART) {
      return attempt.get();
    }
    Ask ask = new Ask(order.cart(), order.userId() == null, slots.running());
    Problem refusal = refusals.get(ask);
    if (refusal != null) {
      return loop.call(() -> usedKeys.add(order.attempt().key()))
          .chain(used -> used ? attempt.get() : Uni.createFrom().failure(refusal));
    }
    Consumer<Problem> keep = refusals.expect(ask);
    return attempt
        .get()
        .onFailure()
        .invoke(
            failure -> {
              if (failure instanceof Problem problem
                  && CODES.contains(problem.code())
                  && slots.running() == ask.slot()) {
                keep.accept(problem);
              }
            });
  }

  private static long required(Stamps stamps, Ask ask) {
    long required = 0;
    for (Wanted wanted : ask.cart()) {
      required = Math.max(required, Inventory.required(stamps, wanted.productId()));
      if (wanted.item().deal()) {
        required =
            Math.max(required, Quotas.required(stamps, new Sale(ask.slot(), wanted.productId())));
      }
    }
    return required;
  }
}
