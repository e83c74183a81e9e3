package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.product;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.levee.stack.Pod;
import dev.levee.stack.Proxy;
import dev.levee.stack.Stack;
import dev.levee.stack.Tokens;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A part of an export never passes for the whole, in any version of HTTP. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BrokenExportIT {
  private static final String EXPORT = "/v1/export/products";
  private static final int PRODUCTS = 20;

  /** Only the query for the second page holds the first page's last id. */
  private static final String SECOND_PAGE = "'p03'";

  private final Stack shop = new Stack();
  private final Proxy mysql = new Proxy(shop.database().server().port());
  private Pod pod;

  @BeforeAll
  void openShop() {
    pod = shop.with(shop.database().settings(mysql.port())).startPods(1).a();
    new Client(pod)
        .importAll(
            "products",
            IntStream.range(0, PRODUCTS)
                .mapToObj(n -> product(1).put("id", "p%02d".formatted(n)))
                .toList());
  }

  @AfterEach
  void mendMySql() {
    mysql.mend();
  }

  @AfterAll
  void closeShop() {
    shop.close();
    mysql.close();
  }

  @Order(1)
  @ParameterizedTest
  @ValueSource(strings = {"close", "keep-alive"})
  void aWholeExportOverHttp10EndsWithAnOrderlyClose(String connection) throws IOException {
    try (Socket socket = exportOverHttp10(connection)) {
      String response = new String(socket.getInputStream().readAllBytes(), ISO_8859_1);

      assertThat(response).startsWith("HTTP/1.0 200");
      assertThat(response.split("\r\n\r\n", 2)[1].lines()).hasSize(PRODUCTS);
    }
  }

  @Order(2)
  @Test
  void anExportOverHttp10IsResetWhenMySqlStalls() throws IOException {
    mysql.hold("levee:chores", SECOND_PAGE);

    try (Socket socket = exportOverHttp10("close")) {
      InputStream in = socket.getInputStream();
      assertThat(in.readNBytes(12)).asString(ISO_8859_1).isEqualTo("HTTP/1.0 200");
      assertThatThrownBy(in::readAllBytes).isInstanceOf(SocketException.class);
    }
  }

  @Order(3)
  @ParameterizedTest
  @EnumSource(HttpClient.Version.class)
  void aLaterVersionsClientSeesAnErrorToo(HttpClient.Version version) throws Exception {
    mysql.hold("levee:chores", SECOND_PAGE);
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + pod.port() + EXPORT))
            .header("Authorization", "Bearer " + Tokens.ADMIN)
            .timeout(Duration.ofSeconds(20))
            .build();

    HttpResponse<InputStream> response =
        HttpClient.newBuilder()
            .version(version)
            .build()
            .send(request, BodyHandlers.ofInputStream());

    assertThat(response.version()).isEqualTo(version);
    assertThat(response.statusCode()).isEqualTo(200);
    assertThatThrownBy(response.body()::readAllBytes).isInstanceOf(IOException.class);
  }

  @Order(4)
  @Test
  void anExportOverHttp10IsResetWhenItsPodIsKilled() throws IOException {
    mysql.hold("levee:chores", SECOND_PAGE);

    try (Socket socket = exportOverHttp10("close")) {
      InputStream in = socket.getInputStream();
      assertThat(in.readNBytes(12)).asString(ISO_8859_1).isEqualTo("HTTP/1.0 200");
      pod.kill();
      assertThatThrownBy(in::readAllBytes).isInstanceOf(SocketException.class);
    }
  }

  private Socket exportOverHttp10(String connection) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), pod.port());
    socket.setSoTimeout(20_000);
    String request =
        "GET %s HTTP/1.0\r\nHost: localhost\r\nConnection: %s\r\nAuthorization: Bearer %s\r\n\r\n";
    socket
        .getOutputStream()
        .write(request.formatted(EXPORT, connection, Tokens.ADMIN).getBytes(ISO_8859_1));
    return socket;
  }
}
