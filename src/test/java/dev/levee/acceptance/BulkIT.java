package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.product;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Http.Call;
import dev.levee.stack.Load;
import dev.levee.stack.Machine;
import dev.levee.stack.Stack;
import dev.levee.stack.Tokens;
import dev.levee.stack.Unchecked;
import dev.levee.timing.Deadline;
import dev.levee.timing.Timing;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** A catalog far larger than the cache, on pods with a heap of 256 MB. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BulkIT extends Acceptance {
  private static final int PRODUCTS = Trial.size(30_000, 1_000_000);
  private static final int CACHE_MEGABYTES = Trial.size(4, 64);

  private final HttpClient streaming =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Path catalog = Machine.folder("catalog").resolve("in.ndjson");

  @Override
  Optional<Stack> ownStack() {
    return Optional.of(new Stack().with("LEVEE_CACHE_MEMORY", CACHE_MEGABYTES + "M").startPods(2));
  }

  @BeforeAll
  void importTheCatalog() throws IOException, InterruptedException {
    Files.write(
        catalog, (Iterable<String>) IntStream.range(0, PRODUCTS).mapToObj(BulkIT::line)::iterator);
    HttpRequest request =
        request(a, "/v1/import/products")
            .header("Content-Type", Client.NDJSON)
            .POST(BodyPublishers.ofFile(catalog))
            .build();

    Instant began = Instant.now();
    String report = streaming.send(request, BodyHandlers.ofString()).body();

    Trial.report("%d MB imported in %d ms: %s", Files.size(catalog) >> 20, since(began), report);
    assertThat(new JsonObject(report).getInteger("imported")).isEqualTo(PRODUCTS);
    assertThat(b.price(id(PRODUCTS - 1))).isEqualTo(100);
  }

  @Test
  @Order(1)
  void theCatalogExportsByteForByte() throws IOException, InterruptedException {
    Path exported = catalog.resolveSibling("out.ndjson");

    Instant began = Instant.now();
    streaming.send(request(b, "/v1/export/products").build(), BodyHandlers.ofFile(exported));

    Trial.report("%d products exported in %d ms", PRODUCTS, since(began));
    assertThat(Files.mismatch(catalog, exported)).isEqualTo(-1);
  }

  @Test
  @Order(2)
  void memoryLevelsOffUnderMoreProductsAndCursorsThanFit() {
    assumeThat(System.getProperty("levee.app", ".jar")).as("jcmd needs a JVM").endsWith(".jar");
    awaitSettled();
    List<Long> live = new ArrayList<>();
    int reads = Trial.size(10_000, 100_000);
    String after = "";

    for (int third = 0; third < 3; third++) {
      int from = third * reads;
      Load.run(reads, 64, i -> b.getProduct(id(from + i)), (reply, i) -> reply.expect(200));
      for (int page = 0; page < reads / 50; page++) {
        after = "&after=" + b.read("/v1/products?limit=40" + after).getString("next");
      }
      live.add(liveHeapKilobytes(b));
    }

    Trial.report("live heap after each third, with a %d MB cache: %s KB", CACHE_MEGABYTES, live);
    assertThat(live.get(2) - live.get(1)).isLessThan(CACHE_MEGABYTES * 1024L / 2);
    assertThat(b.pod().isReady()).isTrue();
  }

  @Test
  @Order(3)
  @Timing
  void anUpdateOfEveryRowShowsWithinASecondWhileWritesGoOn() {
    List<String> watched = List.of(id(0), id(PRODUCTS / 2), id(PRODUCTS - 1));
    pods().forEach(pod -> watched.forEach(id -> awaitInMemory(() -> pod.getProduct(id))));
    String rewritten = "rewritten";
    List<Long> writes = new ArrayList<>();

    Instant began = Instant.now();
    try (Writer writer =
        new Writer(
            price -> {
              Instant sent = Instant.now();
              // While MySQL commits a huge transaction it commits no other, and a write may be
              // shed.
              Call write = a.putProduct(rewritten, product(price));
              await().until(() -> write.send().expect(200, 201, 503).succeeded());
              writes.add(since(sent));
              assertThat(b.price(rewritten)).isEqualTo(price);
            })) {
      assertThat(database.execute("UPDATE products SET price = 101 WHERE id LIKE 'bulk-%'"))
          .isEqualTo(PRODUCTS);
      long took = since(began);
      int meanwhile = writer.done();
      Unchecked.sleep(Duration.ofSeconds(1));

      pods().forEach(pod -> watched.forEach(id -> assertThat(pod.price(id)).isEqualTo(101)));
      Trial.report("%d rows updated in %d ms, beside %d writes", PRODUCTS, took, meanwhile);
      Deadline.expect(() -> assertThat(meanwhile).isPositive());
    }
    Trial.report("the slowest of those writes took %d ms", Collections.max(writes));
  }

  private static String id(int n) {
    return "bulk-%07d".formatted(n);
  }

  private static String line(int n) {
    return """
        {"id":"%s","name":"Lantern %d","description":"%s","price":100,"currency":"GBP"}"""
        .formatted(id(n), n, "Glows. ".repeat(45));
  }

  private static HttpRequest.Builder request(Client pod, String path) {
    return HttpRequest.newBuilder(
            URI.create("http://%s:%d%s".formatted(Machine.LOOPBACK, pod.pod().port(), path)))
        .header("Authorization", "Bearer " + Tokens.ADMIN)
        .timeout(Duration.ofMinutes(Trial.size(2, 15)));
  }

  private static long liveHeapKilobytes(Client pod) {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    String histogram = Machine.run(jcmd, "" + pod.pod().pid(), "GC.class_histogram").strip();
    return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1)) >> 10;
  }

  private static long since(Instant began) {
    return Duration.between(began, Instant.now()).toMillis();
  }
}
