package dev.levee.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Random concurrent sequences of every stock operation. {@code -Dlevee.seed} draws others. */
class StockModelIT extends Acceptance {
  private static final long SEED = Long.getLong("levee.seed", 1);
  private static final int SHOPPERS = 16;
  private static final int CONTESTED_UNITS = 40;

  @Test
  void noUnitIsMadeOrLost() {
    int steps = Trial.size(80, 1_000);
    List<String> contested = a.newStocks(3, CONTESTED_UNITS);
    List<ModelShopper> shoppers =
        IntStream.range(0, SHOPPERS)
            .mapToObj(
                i ->
                    new ModelShopper(
                        SEED * 1000 + i, pods(), a.newStocks(3, ModelShopper.OWN_UNITS), contested))
            .toList();

    try (Writer watcher = new Writer(i -> assertNotOversold(pod(i).counts(contested.get(i % 3))))) {
      CompletableFuture.allOf(
              shoppers.stream()
                  .map(shopper -> shop(shopper, steps))
                  .toArray(CompletableFuture[]::new))
          .join();
      assertThat(watcher.done()).isPositive();
    }

    for (String id : contested) {
      b.assertCounts(
          id,
          CONTESTED_UNITS + shoppers.stream().mapToInt(each -> each.shelves.get(id).onHand).sum(),
          shoppers.stream().mapToInt(each -> each.shelves.get(id).reserved).sum());
    }
    Map<String, Integer> seen = new TreeMap<>();
    shoppers.forEach(each -> each.seen.forEach((what, n) -> seen.merge(what, n, Integer::sum)));
    Trial.report("seed %d, %d steps: %s", SEED, SHOPPERS * steps, seen);
    assertThat(seen)
        .containsKeys("reserve 409", "change 200", "fulfill confirmed 200", "confirm expired 200");
  }

  private static CompletableFuture<Void> shop(ModelShopper shopper, int steps) {
    return CompletableFuture.runAsync(
        () -> {
          IntStream.range(0, steps).forEach(step -> shopper.step());
          shopper.checkEverything();
        },
        work -> new Thread(work, "shopper").start());
  }

  private static void assertNotOversold(JsonObject counts) {
    assertThat(counts.getInteger("reserved")).isBetween(0, counts.getInteger("onHand"));
  }
}
