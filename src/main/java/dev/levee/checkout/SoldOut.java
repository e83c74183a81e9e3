package dev.levee.checkout;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.hash.HashCode;
import dev.levee.base.Batcher;
import dev.levee.base.Loop;
import dev.levee.changes.ChangeLog;
import dev.levee.changes.Position;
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
import java.util.function.Supplier;

/**
 * Refuses the crowd that comes after the last unit, without a transaction.
 *
 * <p>A refusal is kept by what was asked for, and is good by the same rule as any cached entry: for
 * as long as nothing that it rests on has changed. It cannot tell a latecomer from a winner who is
 * retrying, so keys are still looked up, hundreds to a query. It never grants anything.
 */
final class SoldOut {
  private record Ask(List<Wanted> cart, boolean guest, long slot) {}

  private record Refusal(Problem problem, Position asOf) {}

  private static final Set<String> CODES = Set.of("out-of-stock", "deal-sold-out");
  private static final int LARGEST_CART = 10;
  private static final Duration PACE = Duration.ofMillis(5);

  private final Loop loop;
  private final ChangeLog log;
  private final Slots slots;
  private final Batcher<HashCode, Boolean> usedKeys;
  private final Cache<Ask, Refusal> refusals =
      Caffeine.newBuilder().maximumSize(1000).executor(Runnable::run).build();

  SoldOut(Loop loop, ChangeLog log, Source source, Slots slots) {
    this.loop = loop;
    this.log = log;
    this.slots = slots;
    usedKeys =
        new Batcher<>(
            loop,
            new Batcher.Limits(1000, 1, 20_000, Duration.ofMillis(1), PACE),
            keys -> Attempts.areUsed(source, keys));
  }

  /** Refuses the order if it is sure to fail, and otherwise attempts it. */
  Uni<Reservation> screen(Order.Create order, Supplier<Uni<Reservation>> attempt) {
    if (order.cart().size() > LARGEST_CART) {
      return attempt.get();
    }
    Ask ask = new Ask(order.cart(), order.userId() == null, slots.running());
    Refusal refusal = refusals.getIfPresent(ask);
    if (refusal != null && stands(ask, refusal)) {
      return loop.call(() -> usedKeys.add(order.attempt().key()))
          .chain(used -> used ? attempt.get() : Uni.createFrom().failure(refusal.problem()));
    }
    Position asOf = log.stamps().applied();
    return attempt
        .get()
        .onFailure()
        .invoke(
            failure -> {
              if (failure instanceof Problem problem
                  && CODES.contains(problem.code())
                  && slots.running() == ask.slot()) {
                refusals.put(ask, new Refusal(problem, asOf));
              }
            });
  }

  private boolean stands(Ask ask, Refusal refusal) {
    if (!log.lease().isHeld()) {
      return false;
    }
    Stamps stamps = log.stamps();
    long required = 0;
    for (Wanted wanted : ask.cart()) {
      required = Math.max(required, Inventory.required(stamps, wanted.productId()));
      if (wanted.item().deal()) {
        required =
            Math.max(required, Quotas.required(stamps, new Sale(ask.slot(), wanted.productId())));
      }
    }
    return refusal.asOf().reaches(new Position(stamps.epoch(), required));
  }
}
