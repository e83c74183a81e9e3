package dev.levee.faults;

import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.levee.faults.Sale.Order;
import dev.levee.faults.Sale.Row;
import dev.levee.faults.Sale.StockRead;
import dev.levee.faults.Service.Request;
import dev.levee.faults.Traffic.Operation;
import dev.levee.stack.Http;
import dev.levee.stack.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/**
 * One round's customers. They reserve, retry with their keys, send some orders twice, and cancel.
 */
final class Buyers {
  /** One product sells out at once, one near the fault, and one never. */
  private static final List<Integer> STOCK = List.of(5, 30, 100_000);

  private static final int RETRIES = 8;
  private static final int RETRY_MILLIS = 400;

  private final Rig rig;
  private final Traffic traffic;
  private final Random random;
  private final List<Sale> sales = new ArrayList<>();

  Buyers(Rig rig, Traffic traffic, Random random) {
    this.rig = rig;
    this.traffic = traffic;
    this.random = random;
    for (int onHand : STOCK) {
      Sale sale = new Sale(rig.newProduct("sale"), onHand);
      rig.stock(sale.product, onHand);
      sales.add(sale);
    }
  }

  List<Operation> mix() {
    return List.of(
        new Operation(5, this::buy), new Operation(20, pod -> readStock(pod, anySale())));
  }

  List<Finding> check() {
    List<Finding> findings = new ArrayList<>();
    for (Sale sale : sales) {
      // One statement, so one snapshot: an order in doubt may still be on its way.
      List<List<String>> rows =
          rig.database()
              .rows(
                  """
                  SELECT COALESCE(u.units, 0), r.id, r.user_id, r.status
                    FROM inventory i LEFT JOIN reserved_units u USING (product_id)
                    LEFT JOIN reservations r ON r.user_id LIKE ? WHERE i.product_id = ?
                  """,
                  sale.product + ".%",
                  sale.product);
      List<Row> reservations =
          rows.stream()
              .filter(row -> row.get(1) != null)
              .map(row -> new Row(row.get(1), row.get(2), row.get(3)))
              .toList();
      findings.addAll(
          sale.check(reservations, Long.parseLong(rows.get(0).get(0)), System.nanoTime()));
    }
    return findings;
  }

  private Sale anySale() {
    return sales.get(random.nextInt(sales.size()));
  }

  private CompletableFuture<?> buy(int pod) {
    Sale sale = anySale();
    Order order = sale.order(1 + random.nextInt(3), System.nanoTime());
    CompletableFuture<?> first = reserve(pod, sale, order, RETRIES);
    return random.nextInt(5) == 0
        ? allOf(first, reserve(traffic.route(pod + 1), sale, order, 0))
        : first;
  }

  private CompletableFuture<Void> reserve(int pod, Sale sale, Order order, int retries) {
    return traffic
        .send(
            pod, Request.WRITE, rig.reserve(pod, order.key, sale.product, order.quantity), 201, 409)
        .thenCompose(
            reply -> {
              if (reply.status() == 201) {
                String id = reply.json().getString("id");
                order.granted(id, reply.ended());
                return readStock(traffic.route(pod + 1), sale)
                    .thenCompose(
                        read ->
                            random.nextInt(3) == 0
                                ? cancel(traffic.route(pod + 1), sale, order, id)
                                : completedFuture(null));
              }
              if (reply.status() == 409) {
                return completedFuture(null);
              }
              order.unanswered();
              return retries == 0
                  ? completedFuture(null)
                  : completedFuture(null)
                      .thenComposeAsync(
                          waited -> reserve(traffic.route(pod + 1), sale, order, retries - 1),
                          delayedExecutor(RETRY_MILLIS, MILLISECONDS, Runnable::run));
            });
  }

  private CompletableFuture<Void> cancel(int pod, Sale sale, Order order, String id) {
    Http.Call call = rig.http(pod).post("/v1/reservations/" + id + "/cancel").as(Tokens.CHECKOUT);
    order.cancelBegan(System.nanoTime());
    return traffic
        .send(pod, Request.WRITE, call, 200)
        .thenCompose(
            reply -> {
              if (reply.succeeded()) {
                order.cancelled(reply.ended());
              }
              return readStock(traffic.route(pod + 1), sale);
            });
  }

  private CompletableFuture<Void> readStock(int pod, Sale sale) {
    return traffic
        .send(pod, Request.READ, rig.http(pod).get("/v1/inventory/" + sale.product), 200)
        .thenAccept(
            reply -> {
              if (reply.succeeded() && !Service.isStale(reply)) {
                sale.add(
                    new StockRead(
                        reply.json().getLong("available"),
                        reply.began(),
                        reply.ended(),
                        Traffic.source(pod, reply)));
              }
            });
  }
}
