package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.itemIds;
import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.product;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Http.Call;
import dev.levee.stack.Load;
import dev.levee.stack.QueryLog;
import dev.levee.stack.Reply;
import dev.levee.stack.Stack;
import dev.levee.timing.Deadline;
import dev.levee.timing.Timing;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** Made-up categories and cursors, on a pod with the heap that the manifests give it. */
class ListFloodIT extends Acceptance {
  private static final int CONNECTIONS = 700;

  @Override
  Optional<Stack> ownStack() {
    Stack stack = new Stack();
    stack.addPod(Map.of()).withHeap(153).start();
    stack
        .database()
        .execute(
            """
            INSERT INTO products (id, name, category, price, currency)
            WITH RECURSIVE numbers (n) AS (SELECT 1000 UNION ALL SELECT n + 1 FROM numbers WHERE n < 1999)
            SELECT CONCAT('p', n), 'Small', CONCAT('c', n % 50), 10, 'GBP' FROM numbers""");
    await().until(() -> stack.a().http().get("/v1/products/p1999").send().succeeded());
    return Optional.of(stack);
  }

  @Test
  @Timing
  void madeUpCategoriesCostNoQuery() {
    awaitFilter();
    String stem = newId();

    try (QueryLog log = database.queryLog()) {
      Load.run(
          2000,
          16,
          i -> page(stem + i + (i % 2 == 0 ? "" : after("p1500"))),
          (reply, i) ->
              assertThat(reply.expect(200).text()).isEqualTo("{\"items\":[],\"next\":null}"));

      Deadline.expect(() -> assertThat(log.count("lists", stem)).isLessThanOrEqualTo(2));
    }
  }

  @Test
  void aCategoryIsListedAsSoonAsItHasAProduct() {
    awaitFilter();
    String id = newId();

    a.putProduct(id, product(1).put("category", "put")).send().expect(201);
    assertThat(itemIds(page("put").send().expect(200).json())).containsExactly(id);
    commitAndWaitASecond("UPDATE products SET category = 'moved' WHERE id = ?", id);
    assertThat(itemIds(page("moved").send().expect(200).json())).containsExactly(id);
    a.admin("POST", "/v1/admin/flush").send().expect(200, 204);
    awaitFilter();
    assertThat(itemIds(page("moved").send().expect(200).json())).containsExactly(id);
  }

  @Test
  @Timing
  void aFloodOfCursorsLeavesWarmPagesWarmAndFirstPagesServed() {
    awaitSettled();
    List<String> warm = List.of("c0", "c1", "c0" + after("p1500"));
    warm.forEach(query -> awaitInMemory(() -> page(query)));
    IntFunction<Call> madeUp = i -> a.get("/v1/products?limit=20" + after("p1" + i + "x"));
    CountDownLatch underWay = new CountDownLatch(CONNECTIONS);
    CompletableFuture<Void> flood =
        CompletableFuture.runAsync(
            () ->
                Load.run(
                    8000,
                    CONNECTIONS,
                    madeUp,
                    (reply, i) -> {
                      underWay.countDown();
                      reply.expect(200, 503);
                    }));
    await().until(() -> underWay.getCount() == 0 || flood.isDone());

    List<Reply> real = Load.replies(40, 4, i -> page("c" + (10 + i)));
    flood.join();

    real.forEach(reply -> assertThat(itemIds(reply.expect(200).json())).hasSize(20));
    warm.forEach(query -> assertAnsweredBy(LOCAL, page(query).send().expect(200)));
  }

  private void awaitFilter() {
    await().until(() -> page(newId()).send().cacheStatus().equals(FILTER));
  }

  private Call page(String query) {
    return a.get("/v1/products?category=" + query);
  }

  private static String after(String id) {
    return "&after=" + Base64.getUrlEncoder().withoutPadding().encodeToString(id.getBytes(UTF_8));
  }
}
