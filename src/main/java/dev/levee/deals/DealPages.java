package dev.levee.deals;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.levee.base.Body;
import dev.levee.base.ServerClock;
import dev.levee.cache.Answer;
import dev.levee.cache.Cache;
import dev.levee.cache.Caches;
import dev.levee.cache.Definition;
import dev.levee.cache.Memo;
import dev.levee.cache.Origin;
import dev.levee.cache.Tier;
import dev.levee.catalog.Catalog;
import dev.levee.changes.ChangeLog;
import dev.levee.changes.Kind;
import dev.levee.changes.Stamps;
import dev.levee.documents.Answers;
import dev.levee.http.Call;
import dev.levee.http.Reply;
import dev.levee.http.Splice;
import dev.levee.inventory.Inventory;
import dev.levee.mysql.Database;
import dev.levee.mysql.Source;
import dev.levee.redis.Redis;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The public pages of the running slot. The line-up gives only ids and terms. Products, stock and
 * quotas are filled in from their own caches, so a sale or a new name leaves the lists alone.
 */
@Singleton
public final class DealPages {
  /** A page, with the offers that it rests on. */
  private record Rendered(Window.View view, Body body) {}

  private static final int USUAL_SIZE = 20;
  private static final int LARGEST_SIZE = 200;
  private static final int OFFER_BYTES = 160;

  /** A larger page is sent from its products, and is neither copied nor kept. */
  private static final int LARGEST_KEPT = 512 << 10;

  /** Short, so that the products on a page are still read, and stay hot. */
  private static final Duration PAGE_LIFE = Duration.ofSeconds(1);

  private final Slots slots;
  private final Source source;
  private final Cache<String, Body> products;
  private final Cache<String, Inventory.Level> levels;
  private final Cache<Long, List<Offer>> lineups;
  private final Cache<Window, Window.View> windows;
  private final Cache<Sale, Long> sold;
  private final Memo<Window, Rendered> rendered;

  DealPages(
      Caches caches,
      Database database,
      Redis redis,
      ChangeLog log,
      ServerClock clock,
      Slots slots,
      Catalog catalog,
      Inventory inventory) {
    this.slots = slots;
    source = database.loads;
    products = catalog.products();
    levels = inventory.levels();
    // With the lists gone, MySQL is asked once for the whole slot, not once for each page.
    lineups =
        caches.pages(
            new Definition<>(
                "lineup",
                6,
                Window::required,
                DealPages::loadLineup,
                offers -> offers.size() * OFFER_BYTES),
            database.loads,
            Tier.none());
    windows =
        caches.pages(
            new Definition<>(
                "deal",
                3,
                (stamps, window) -> Window.required(stamps, window.slot()),
                (source, keys) -> cut(keys.get(0)),
                view -> view.offers().size() * OFFER_BYTES),
            database.loads,
            new DealLists(redis, log, clock, slots));
    sold =
        caches.counters(
            new Definition<>(
                "quota",
                4,
                (stamps, sale) -> stamps.required(Kind.SALE, sale.productId()),
                Quotas::load,
                units -> 64),
            Sale::productId);
    rendered = caches.memo("deal", 4, PAGE_LIFE, DealPages::required, page -> page.body().weight());
  }

  Uni<Reply> page(Call call) {
    int size = call.number("size", USUAL_SIZE, LARGEST_SIZE);
    return page((call.number("page", 1, Integer.MAX_VALUE) - 1L) * size, size, call.oldestStale());
  }

  /** A page of the slot that is running when it is ready. */
  private Uni<Reply> page(long offset, int size, long oldest) {
    long slot = slots.running();
    Window window = new Window(slot, offset, size);
    Rendered page = slots.isKnown() ? rendered.get(window) : null;
    if (page != null) {
      return Uni.createFrom().item(Reply.ok(page.body()).cached(Origin.LOCAL.cacheStatus(), 0));
    }
    Consumer<Rendered> keep = rendered.expect(window);
    return windows
        .get(window, oldest)
        .chain(view -> fillIn(slot, view, oldest, keep))
        .call(reply -> reply.age() > 0 ? Uni.createFrom().voidItem() : slots.know(source))
        .chain(
            reply ->
                slots.running() == slot
                    ? Uni.createFrom().item(reply)
                    : page(offset, size, oldest));
  }

  private Uni<Reply> fillIn(
      long slot, Answer<Window.View> answer, long oldest, Consumer<Rendered> keep) {
    Window.View view = requireNonNull(answer.value());
    List<String> ids = Lists.transform(view.offers(), Offer::productId);
    List<Sale> limited =
        view.offers().stream()
            .filter(offer -> offer.quantity() != null)
            .map(offer -> new Sale(slot, offer.productId()))
            .toList();
    return Uni.combine()
        .all()
        .unis(
            products.getAll(ids, oldest), levels.getAll(ids, oldest), sold.getAll(limited, oldest))
        .with(
            (bodies, stock, sales) -> {
              Answer<?> worst = answer.orWorse(bodies).orWorse(stock).orWorse(sales);
              Splice parts = encode(slot, view, bodies, stock, sales.iterator());
              if (isLarge(bodies)) {
                return Answers.from(worst, Reply.ok(parts));
              }
              Body page = parts.toBody();
              if (worst.origin() != Origin.STALE) {
                keep.accept(new Rendered(view, page));
              }
              return Answers.from(worst, Reply.ok(page));
            });
  }

  private static boolean isLarge(List<Answer<Body>> products) {
    return products.stream()
            .map(Answer::value)
            .filter(Objects::nonNull)
            .mapToLong(Body::weight)
            .sum()
        > LARGEST_KEPT;
  }

  private static long required(Stamps stamps, Window window, Rendered page) {
    long required = Window.required(stamps, window.slot());
    for (Offer offer : page.view().offers()) {
      required =
          Math.max(
              required,
              Math.max(
                  Inventory.required(stamps, offer.productId()),
                  stamps.required(Kind.SALE, offer.productId())));
    }
    return required;
  }

  private Splice encode(
      long slot,
      Window.View view,
      List<Answer<Body>> bodies,
      List<Answer<Inventory.Level>> stock,
      Iterator<Answer<Long>> sales) {
    Splice page =
        new Splice()
            .text(
                "{\"startsAt\":\""
                    + Slots.text(slot)
                    + "\",\"endsAt\":\""
                    + Slots.text(slots.next(slot))
                    + "\",\"items\":[");
    int shown = 0;
    for (int i = 0; i < view.offers().size(); i++) {
      Offer offer = view.offers().get(i);
      Long quota =
          offer.quantity() == null
              ? null
              : Math.max(
                  0, offer.quantity() - Objects.requireNonNullElse(sales.next().value(), 0L));
      Body product = bodies.get(i).value();
      Inventory.Level level = stock.get(i).value();
      // What plain SQL has done to a product reaches the line-up only in the keeper's next round.
      if (product != null && level != null && offer.appliesAt(Catalog.Price.of(product))) {
        page.text(shown++ == 0 ? "{\"product\":" : ",{\"product\":")
            .body(product)
            .text(
                ",\"price\":"
                    + offer.price()
                    + ",\"remaining\":"
                    + lesser(quota, level.counts().available())
                    + (offer.perUserLimit() == null
                        ? "}"
                        : ",\"perUserLimit\":" + offer.perUserLimit() + "}"));
      }
    }
    return page.text("],\"total\":" + (view.total() - view.offers().size() + shown) + "}");
  }

  /** Null is no limit. */
  private static @Nullable Long lesser(@Nullable Long one, @Nullable Long other) {
    return one == null || (other != null && other < one) ? other : one;
  }

  private Uni<Map<Window, Window.View>> cut(Window window) {
    return lineups
        .get(window.slot(), Cache.NEVER_STALE)
        .map(lineup -> Map.of(window, window.of(requireNonNull(lineup.value()))));
  }

  private static Uni<Map<Long, List<Offer>>> loadLineup(Source source, List<Long> keys) {
    long slot = keys.get(0);
    return SlotTable.offers(source, slot).map(offers -> Map.of(slot, offers));
  }
}
