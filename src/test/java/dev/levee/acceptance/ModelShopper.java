package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.json;
import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.objects;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.levee.stack.Http.Call;
import dev.levee.stack.Load;
import dev.levee.stack.Reply;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Runs random operations and predicts their answers. Its own products are nobody else's, so their
 * counts are known exactly at every step. Its carts also take contested products, for which only
 * its share of the final counts is known.
 */
final class ModelShopper {
  static final int OWN_UNITS = 12;

  /** Exact for an own product; this shopper's share for a contested one. */
  static final class Shelf {
    int onHand;
    int reserved;
    boolean tracked = true;

    int available() {
      return Math.max(0, onHand - reserved);
    }
  }

  private static final class Order {
    final String key = newId();
    JsonObject firstCart;
    String id;
    String status = "held";
    Map<String, Integer> units = Map.of();
  }

  final Map<String, Shelf> shelves = new HashMap<>();
  final Map<String, Integer> seen = new TreeMap<>();

  private final Random random;
  private final List<Client> pods;
  private final List<String> own;
  private final List<String> contested;
  private final List<Order> orders = new ArrayList<>();

  ModelShopper(long seed, List<Client> pods, List<String> own, List<String> contested) {
    this.random = new Random(seed);
    this.pods = pods;
    this.own = own;
    this.contested = contested;
    contested.forEach(id -> shelves.put(id, new Shelf()));
    own.forEach(id -> shelves.computeIfAbsent(id, unused -> new Shelf()).onHand = OWN_UNITS);
  }

  void step() {
    int roll = random.nextInt(100);
    if (roll < 25 || orders.isEmpty()) {
      reserve();
    } else if (roll < 43) {
      restock(roll);
    } else {
      Order order = pick(orders.subList(Math.max(0, orders.size() - 4), orders.size()));
      if (roll < 48) {
        replay(order);
      } else if (roll < 60) {
        change(order);
      } else if (roll < 63) {
        expire(order);
      } else {
        advance(order, pick(List.of("confirm", "confirm", "cancel", "fulfill", "fulfill")));
      }
    }
    checkCounts(pick(own));
  }

  void checkEverything() {
    own.forEach(this::checkCounts);
    orders.forEach(order -> checkOrder(order, pick(pods).reservation(order.id)));
  }

  private void reserve() {
    Order order = new Order();
    Map<String, Integer> units = randomUnits();
    order.firstCart = cart(units);
    Reply reply = send("reserve", pod -> pod.reserve(order.key, order.firstCart));
    if (granted(reply, Map.of(), units)) {
      order.id = reply.expect(201).json().getString("id");
      order.units = units;
      orders.add(order);
      checkOrder(order, reply.json());
    }
  }

  private void replay(Order order) {
    checkOrder(
        order, send("replay", pod -> pod.reserve(order.key, order.firstCart)).expect(201).json());
  }

  private void change(Order order) {
    Map<String, Integer> units = randomUnits();
    Reply reply = send("change", pod -> pod.change(order.id, cart(units)));
    if (!order.status.equals("held")) {
      Acceptance.problem(reply, 409, "wrong-status");
    } else if (granted(reply, order.units, units)) {
      order.units = units;
      checkOrder(order, reply.json());
    }
  }

  private void expire(Order order) {
    if (order.status.equals("held")) {
      pick(pods).change(order.id, json("{'holdSeconds':1}")).send().expect(200);
      pick(pods).awaitExpiry(order.id);
      // No write was acknowledged, so a cached read may lag until one is.
      send("expire", pod -> pod.reserve(order.key, order.firstCart)).expect(201);
      order.status = "expired";
      move(order.units, Map.of());
      if (random.nextBoolean()) {
        advance(order, "confirm");
      }
    }
  }

  private void advance(Order order, String step) {
    String transition = step + " " + order.status;
    Reply reply = send(transition, pod -> pod.advance(order.id, step));
    switch (transition) {
      case "confirm held", "confirm confirmed" -> order.status = "confirmed";
      case "confirm expired" -> {
        if (!granted(reply, Map.of(), order.units)) {
          return;
        }
        order.status = "confirmed";
      }
      case "cancel held", "cancel confirmed" -> {
        move(order.units, Map.of());
        order.status = "cancelled";
      }
      case "fulfill confirmed" -> {
        move(order.units, Map.of());
        order.units.forEach(this::ship);
        order.status = "fulfilled";
      }
      case "cancel expired" -> order.status = "cancelled";
      case "cancel cancelled", "fulfill fulfilled" -> {}
      default -> {
        Acceptance.problem(reply, 409, "wrong-status");
        return;
      }
    }
    checkOrder(order, reply.expect(200).json());
  }

  private void ship(String id, int units) {
    Shelf shelf = shelves.get(id);
    if (contested.contains(id)) {
      shelf.onHand -= units;
    } else if (shelf.tracked) {
      shelf.onHand = Math.max(0, shelf.onHand - units);
    }
  }

  private void restock(int roll) {
    String id = roll % 6 == 0 ? pick(contested) : pick(own);
    Shelf shelf = shelves.get(id);
    if (roll % 2 == 0) {
      int delta = contested.contains(id) || random.nextBoolean() ? 4 : -5;
      String key = newId();
      Reply reply = send("adjust", pod -> pod.adjust(id, key, delta));
      boolean allowed = delta > 0 || shelf.onHand + delta >= 0;
      shelf.onHand += reply.expect(allowed ? 200 : 409).succeeded() ? delta : 0;
    } else if (roll % 6 == 1) {
      shelf.tracked = random.nextInt(3) > 0;
      send("track", pod -> pod.putCounts(id, json("{'tracked':%b}", shelf.tracked))).expect(200);
    } else {
      shelf.onHand = random.nextInt(3 * OWN_UNITS);
      shelf.tracked = true;
      JsonObject count = json("{'onHand':%d,'tracked':true}", shelf.onHand);
      send("count", pod -> pod.putCounts(id, count)).expect(200);
    }
  }

  /** Checks the verdict on a wish to hold other units, and books it if it was granted. */
  private boolean granted(Reply reply, Map<String, Integer> from, Map<String, Integer> to) {
    List<String> lacking =
        own.stream()
            .filter(id -> shelves.get(id).tracked)
            .filter(
                id ->
                    to.getOrDefault(id, 0) - from.getOrDefault(id, 0) > shelves.get(id).available())
            .toList();
    if (reply.succeeded()) {
      assertThat(lacking).as("granted, though short").isEmpty();
      move(from, to);
      return true;
    }
    assertThat(objects(Acceptance.problem(reply, 409, "out-of-stock"), "lines"))
        .isNotEmpty()
        .extracting(line -> line.getString("productId"))
        .filteredOn(own::contains)
        .containsExactlyInAnyOrderElementsOf(lacking);
    return false;
  }

  private void move(Map<String, Integer> from, Map<String, Integer> to) {
    from.forEach((id, units) -> shelves.get(id).reserved -= units);
    to.forEach((id, units) -> shelves.get(id).reserved += units);
  }

  /**
   * Sends to one pod or, like a client that retries too soon, to both. The better answer counts.
   */
  private Reply send(String operation, Function<Client, Call> request) {
    int first = random.nextInt(2);
    int copies = random.nextInt(4) == 0 ? 2 : 1;
    Reply reply =
        Load.replies(copies, copies, i -> request.apply(pods.get((first + i) % 2))).stream()
            .map(each -> each.expect(200, 201, 409))
            .min(Comparator.comparingInt(Reply::status))
            .orElseThrow();
    seen.merge(operation + " " + reply.status(), 1, Integer::sum);
    return reply;
  }

  private void checkCounts(String id) {
    Shelf shelf = shelves.get(id);
    assertThat(pick(pods).available(id)).isEqualTo(shelf.tracked ? shelf.available() : null);
    pick(pods).assertCounts(id, shelf.onHand, shelf.reserved);
  }

  private static void checkOrder(Order order, JsonObject actual) {
    assertThat(actual.getMap()).containsEntry("id", order.id).containsEntry("status", order.status);
    Map<String, Integer> units =
        objects(actual, "lines").stream()
            .collect(
                toMap(line -> line.getString("productId"), line -> line.getInteger("quantity")));
    assertThat(units).isEqualTo(order.units);
  }

  private Map<String, Integer> randomUnits() {
    Map<String, Integer> units = new TreeMap<>();
    for (int lines = 1 + random.nextInt(3); lines > 0; lines--) {
      units.merge(
          pick(random.nextInt(3) == 0 ? contested : own), 1 + random.nextInt(4), Integer::sum);
    }
    return units;
  }

  private static JsonObject cart(Map<String, Integer> units) {
    return Bodies.cart(
        units.keySet().stream()
            .map(id -> Bodies.line(id, units.get(id)))
            .toArray(JsonObject[]::new));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
