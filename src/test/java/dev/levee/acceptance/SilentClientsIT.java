package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.line;
import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.objects;
import static dev.levee.acceptance.Bodies.product;
import static dev.levee.acceptance.SilentClients.HTTP2_PING;
import static dev.levee.acceptance.SilentClients.HTTP2_PREFACE;
import static dev.levee.acceptance.SilentClients.awaitHangUp;
import static dev.levee.acceptance.SilentClients.http2Gets;
import static dev.levee.acceptance.SilentClients.http2Posts;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Pod;
import dev.levee.stack.Proxy;
import dev.levee.stack.Reply;
import dev.levee.stack.Stack;
import dev.levee.stack.Tokens;
import dev.levee.stack.Wire;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/**
 * Anonymous clients that read nothing, or stop halfway through a request, are closed. Meanwhile a
 * shopper reads, and a checkout reserves on a connection that is older than all of theirs.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SilentClientsIT {
  private static final String PAGE_OF_40_KB = "/v1/products?category=small";
  private static final String PAGE_OF_1_MB = "/v1/products?category=large";
  private static final String BLANK_LINE = "\r\n";

  /** The heap that the manifests give a pod. A native executable keeps the harness's. */
  private final Stack shop = new Stack().with("_JAVA_OPTIONS", "-Xmx153m");

  private final Proxy mysql = new Proxy(shop.database().server().port());
  private final SilentClients silent = new SilentClients();
  private Pod pod;
  private Client client;
  private String stocked;
  private List<String> large;
  private Wire checkout;

  @BeforeAll
  void openShop() {
    pod = shop.with(shop.database().settings(mysql.port())).startPods(1).a();
    client = new Client(pod);
    stocked = client.newStock(100_000);
    newProducts("small", 40, 450);
    large = newProducts("large", 10, 64_000);
    client.read(PAGE_OF_40_KB);
    client.read(PAGE_OF_1_MB);
  }

  @BeforeEach
  void openCheckout() {
    if (!pod.isAlive()) {
      pod.start();
    }
    checkout = new Wire(pod.port());
    assertOthersAreServed();
  }

  @AfterEach
  void hangUp() {
    mysql.mend();
    silent.close();
    checkout.close();
  }

  @AfterAll
  void closeShop() {
    String log = pod.log();
    shop.close();
    mysql.close();
    assertThat(log.lines().filter(line -> line.contains("ERROR")).limit(3)).isEmpty();
  }

  @Test
  void http2ClientsThatGrantNoRoomForTheirAnswers() {
    flood(pod.port(), 200, HTTP2_PREFACE + http2Gets(PAGE_OF_40_KB, 100));

    awaitHangUp(silent.first(), HTTP2_PING);
  }

  @Test
  void http2ClientsThatCameByAnUpgrade() throws IOException {
    String upgrade =
        Wire.get(
            "/v1/products/" + stocked,
            "Connection: Upgrade, HTTP2-Settings",
            "Upgrade: h2c",
            "HTTP2-Settings: AAMAAABk");
    for (int i = 0; i < 120; i++) {
      Socket socket = silent.open(pod.port(), upgrade);
      assertThat(statusLine(socket)).isEqualTo("HTTP/1.1 101");
      SilentClients.trySend(socket, HTTP2_PREFACE + http2Gets(PAGE_OF_40_KB, 100));
    }

    awaitHangUp(silent.first(), HTTP2_PING);
    assertOthersAreServed();
  }

  @Test
  void aClientThatPilesUpMissesIsRefusedBeforeAnyOther() {
    HttpClient http2 = HttpClient.newHttpClient();
    String url = "http://127.0.0.1:" + pod.port() + PAGE_OF_40_KB;
    Function<String, CompletableFuture<String>> read =
        query ->
            http2
                .sendAsync(
                    HttpRequest.newBuilder(URI.create(url + query)).build(),
                    BodyHandlers.ofString())
                .thenApply(HttpResponse::body)
                .orTimeout(20, TimeUnit.SECONDS);
    read.apply("").join();
    mysql.hold("levee:lists");

    List<CompletableFuture<String>> misses =
        nCopies(200, "&limit=7&_=" + "0".repeat(7000)).stream().map(read).toList();

    await()
        .until(() -> misses.stream().anyMatch(miss -> miss.getNow("").contains("Too many reads")));
    assertOthersAreServed();
    mysql.mend();
    misses.forEach(CompletableFuture::join);
  }

  @Test
  void pipeliningClients() {
    flood(pod.port(), 300, Wire.get(PAGE_OF_40_KB).repeat(30));

    awaitHangUp(silent.first(), BLANK_LINE);
  }

  @Test
  void preflightsOnTheManagementPort() {
    String preflight =
        "OPTIONS /q/health HTTP/1.1\r\nHost: localhost\r\nOrigin: http://shop.example\r\n"
            + "Access-Control-Request-Method: GET\r\nAccess-Control-Request-Headers: %s\r\n\r\n";

    flood(pod.managementPort(), 10, preflight.formatted("x".repeat(10_000)).repeat(200));

    awaitHangUp(silent.first(), BLANK_LINE);
  }

  @Test
  void halfSentHeadsOnBothPorts() {
    String head = "GET /" + "x".repeat(4000) + " HTTP/1.1\r\n" + "a: b\r\n".repeat(150) + "c: ";

    flood(pod.managementPort(), 1200, head);
    flood(pod.port(), 1200, head);

    // Without a wait, since the time for a head would close it too in the end.
    assertThat(IntStream.range(0, 100))
        .anyMatch(attempt -> !SilentClients.trySend(silent.first(), "x"));
  }

  @Test
  void halfSentBodiesOnTheManagementPort() {
    String head = "POST /q/health HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000\r\n\r\n";

    flood(pod.managementPort(), 40, head + "x".repeat(2_000_000));

    awaitHangUp(silent.first(), "x");
  }

  @Test
  void http2RequestsThatNeverEnd() {
    flood(pod.managementPort(), 100, HTTP2_PREFACE + http2Posts("/q/health", 100));

    awaitHangUp(silent.first(), HTTP2_PING);
  }

  @Test
  void connectionsThatSayNothing() throws IOException {
    flood(pod.port(), 6000, "");

    silent.first().setSoTimeout(20_000);
    assertThat(silent.first().getInputStream().read()).isEqualTo(-1);
  }

  @Test
  void aHeadHasTenSecondsToArriveHoweverItTrickles() {
    Socket slow = silent.open(pod.port(), Wire.get("/v1/deals") + "GET /v1/deals HTTP/1.1\r\na: ");

    await()
        .pollInterval(Duration.ofMillis(200))
        .atMost(Duration.ofSeconds(30))
        .until(() -> !SilentClients.trySend(slow, "x"));

    assertOthersAreServed();
  }

  @Test
  void aHeadOfCountlessTinyHeadersIsRefused() {
    try (Wire wire = new Wire(pod.port())) {
      wire.send(Wire.get("/v1/deals", nCopies(1000, "a: b").toArray(String[]::new)));

      assertThat(wire.receive().status()).isEqualTo(431);
    }
  }

  @Test
  void aRequestWithoutAHostIsRefusedWithoutAnErrorInTheLog() {
    try (Wire wire = new Wire(pod.port())) {
      assertThat(wire.send("GET /v1/deals HTTP/1.1\r\n\r\n").receive().status()).isEqualTo(400);
    }

    assertThat(pod.log().lines()).noneMatch(line -> line.contains("'Host'"));
  }

  @Test
  void clientsThatAskForOneLargeProduct200Times() throws IOException {
    String path = "/v1/products" + Client.idQuery(nCopies(200, large.get(0)));

    for (int i = 0; i < 10; i++) {
      assertThat(statusLine(silent.open(pod.port(), Wire.get(path)))).isEqualTo("HTTP/1.1 200");
      assertOthersAreServed();
    }

    Reply whole = client.get(path).send().expect(200);
    JsonObject product = client.read("/v1/products/" + large.get(0));
    assertThat(objects(whole.json(), "items")).hasSize(200).containsOnly(product);
    client.get(path).header("If-None-Match", whole.header("ETag")).send().expect(304);
  }

  @Test
  void clientsThatAskForMoreLargeProductsThanAPodMayHold() throws IOException {
    List<String> ids = newProducts("more", 340, 64_000);

    for (int from = 0; from < ids.size(); from += 20) {
      String path = "/v1/products" + Client.idQuery(ids.subList(from, from + 20));
      assertThat(statusLine(silent.open(pod.port(), Wire.get(path)))).isEqualTo("HTTP/1.1 200");
    }

    assertOthersAreServed();
    awaitHangUp(silent.first(), BLANK_LINE);
  }

  private void flood(int port, int connections, String text) {
    for (int i = 1; i <= connections; i++) {
      silent.open(port, text);
      if (i % (connections / 10) == 0) {
        assertOthersAreServed();
      }
    }
  }

  private void assertOthersAreServed() {
    for (String page : List.of(PAGE_OF_40_KB, PAGE_OF_1_MB)) {
      try (Wire shopper = new Wire(pod.port())) {
        Wire.Response response = shopper.send(Wire.get(page)).receive();
        assertThat(response.status()).as(page).isEqualTo(200);
        assertThat(response.body().endsWith("}")).as("%s is whole", page).isTrue();
      }
    }
    String cart = cart(line(stocked, 1)).encode();
    String request =
        "POST /v1/reservations HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n"
            + "Idempotency-Key: %s\r\nContent-Length: %d\r\n\r\n%s";
    checkout.send(request.formatted(Tokens.CHECKOUT, newId(), cart.length(), cart));
    assertThat(checkout.receive().status()).isEqualTo(201);
  }

  private List<String> newProducts(String category, int count, int bytesInEachText) {
    String text = "x".repeat(bytesInEachText);
    List<String> ids = IntStream.range(0, count).mapToObj(n -> category + n).toList();
    JsonObject product = product(1).put("category", category).put("description", text);
    product.put("attributes", Map.of("text", text));
    client.importAll("products", ids.stream().map(id -> product.copy().put("id", id)).toList());
    return ids;
  }

  private static String statusLine(Socket socket) throws IOException {
    socket.setSoTimeout(20_000);
    return new String(socket.getInputStream().readNBytes(12), ISO_8859_1);
  }
}
