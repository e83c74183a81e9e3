package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.product;
import static java.net.http.HttpClient.Version.HTTP_2;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Pod;
import dev.levee.stack.Stack;
import dev.levee.stack.Tokens;
import dev.levee.stack.Unchecked;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Java's own client, which goes over to HTTP/2 unless it is told not to. */
class Http2IT extends Acceptance {
  @ParameterizedTest
  @CsvSource({
    "/v1/products/ID, 200",
    "/v1/products/absent-ID, 404",
    "/v1/users?limit=0, 422",
    "/v1/export/products, 200",
    "/v1/nothing, 404"
  })
  void headIsAnsweredWithoutABody(String template, int status) {
    HttpClient client = upgraded(a.pod());
    String path = template.replace("ID", a.newProduct(1));

    HttpResponse<String> head =
        send(client, request(a.pod(), path).method("HEAD", BodyPublishers.noBody()));

    assertThat(head.version()).isEqualTo(HTTP_2);
    assertThat(head.statusCode()).isEqualTo(status);
    assertThat(head.body()).isEmpty();
  }

  @Test
  void headTellsTheLengthOfALargeAnswerThatArrivesWhole() {
    String id = newId();
    a.putProduct(id, product(1).put("description", "x".repeat(60_000))).send().expect(201);
    String path = "/v1/products" + Client.idQuery(nCopies(20, id));
    HttpClient client = upgraded(a.pod());

    HttpResponse<String> head =
        send(client, request(a.pod(), path).method("HEAD", BodyPublishers.noBody()));
    String body = send(client, request(a.pod(), path)).body();

    assertThat(body.equals(a.get(path).send().text())).isTrue();
    assertThat(head.headers().firstValueAsLong("Content-Length")).hasValue(body.length());
  }

  @Test
  void anAnonymousClientThatAsksForMuchAtOnceGetsItAll() {
    String id = newId();
    a.putProduct(id, product(1).put("description", "x".repeat(60_000))).send().expect(201);
    String product = a.getProduct(id).send().text();
    HttpClient client = upgraded(a.pod());
    HttpRequest read =
        HttpRequest.newBuilder(request(a.pod(), "/v1/products/" + id).build().uri()).build();

    var answers =
        Stream.generate(() -> client.sendAsync(read, BodyHandlers.ofString())).limit(200).toList();

    assertThat(answers)
        .allMatch(answer -> answer.orTimeout(20, TimeUnit.SECONDS).join().body().equals(product));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWriteThatExpects100ContinueSucceeds(boolean isFirstRequest) {
    HttpClient client = isFirstRequest ? HttpClient.newHttpClient() : upgraded(a.pod());
    String id = newId();

    HttpResponse<String> response = send(client, put(a.pod(), id).expectContinue(true));

    assertThat(response.statusCode()).isEqualTo(201);
    assertThat(b.price(id)).isEqualTo(1);
  }

  @Test
  void aStoppingPodAnswersReadsAndWrites() {
    try (Stack own = new Stack()) {
      Pod pod = own.addPod(Map.of("QUARKUS_SHUTDOWN_DELAY", "60s"));
      pod.start();
      HttpClient client = upgraded(pod);

      pod.terminate();
      await().until(() -> pod.http().get("/v1/deals").send().header("Connection").equals("close"));

      for (String id : List.of("first", "second", "third")) {
        HttpResponse<String> read = send(client, request(pod, "/v1/products/" + id));
        assertThat(read.statusCode()).isEqualTo(404);
        // Later versions of Java fail the request for it, as HTTP/2 demands.
        assertThat(read.headers().allValues("Connection")).isEmpty();
        assertThat(send(client, put(pod, id)).statusCode()).isEqualTo(201);
      }
      pod.kill();
    }
  }

  private static HttpClient upgraded(Pod pod) {
    HttpClient client = HttpClient.newHttpClient();
    assertThat(send(client, request(pod, "/v1/deals")).version()).isEqualTo(HTTP_2);
    return client;
  }

  private static HttpRequest.Builder put(Pod pod, String id) {
    return request(pod, "/v1/products/" + id).PUT(BodyPublishers.ofString(product(1).encode()));
  }

  private static HttpRequest.Builder request(Pod pod, String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + pod.port() + path))
        .header("Authorization", "Bearer " + Tokens.ADMIN)
        .timeout(Duration.ofSeconds(20));
  }

  private static HttpResponse<String> send(HttpClient client, HttpRequest.Builder request) {
    return Unchecked.get(
        () -> client.sendAsync(request.build(), BodyHandlers.ofString()).get(20, TimeUnit.SECONDS));
  }
}
