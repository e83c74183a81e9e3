package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.product;
import static dev.levee.acceptance.Bodies.user;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Pod;
import dev.levee.stack.QueryLog;
import dev.levee.stack.Scrape;
import dev.levee.stack.Stack;
import dev.levee.stack.Tokens;
import dev.levee.stack.Unchecked;
import dev.levee.stack.Wire;
import dev.levee.timing.Deadline;
import dev.levee.timing.Timing;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A connection's first read goes through the router, and its later ones go round it. */
class ConnectionsIT extends Acceptance {
  @Override
  Optional<Stack> ownStack() {
    return Optional.of(new Stack().startPods(2));
  }

  @ParameterizedTest
  @CsvSource({
    "/v1/products/ID, , 200",
    "/v1/products?id=ID&id=x, , 200",
    "/v1/products?limit=0, , 422",
    "/v1/products/x-ID, , 404",
    "/v1/products/.., , 422",
    "/v1/products/a|b, , 400",
    "/v1/inventory/ID, , 200",
    "/v1/users/ID, ID, 200",
    "/v1/users/ID, another, 403",
    "/v1/users/ID, , 401",
    "x/v1/products/ID, , 404",
    "/v1/nothing, , 404"
  })
  void missesAndHitsAreAnsweredAndCountedAlikeOnEitherWay(
      String template, String subject, int status) {
    List<Wire.Response> responses = new ArrayList<>();
    List<Long> counted = new ArrayList<>();
    for (boolean missFirst : List.of(true, false)) {
      String id = a.newStock(1);
      a.admin("PUT", "/v1/users/" + id, user().put("email", id + "@example.com"))
          .send()
          .expect(201);
      String token = subject == null ? "" : Tokens.of(subject.replace("ID", id));
      String read = Wire.get(template.replace("ID", id), "Authorization: Bearer " + token);
      try (Wire used = usedConnection(b.pod());
          Wire fresh = new Wire(b.pod().port())) {
        for (Wire wire : missFirst ? List.of(fresh, used) : List.of(used, fresh)) {
          long before = responsesCounted();
          responses.add(withoutParticulars(wire.send(read).receive(), id));
          counted.add(responsesCounted() - before);
        }
      }
    }

    assertThat(responses.get(0).status()).isEqualTo(status);
    assertThat(responses).containsOnly(responses.get(0));
    assertThat(counted).containsOnly(counted.get(0));
  }

  @Test
  void pipelinedReadsAreAnsweredInOrder() {
    List<String> ids = a.newProducts(32);
    ids.subList(1, 16).forEach(b::price);

    try (Wire wire = new Wire(b.pod().port())) {
      wire.send(ids.stream().map(id -> Wire.get("/v1/products/" + id)).collect(joining()));

      assertThat(ids).allSatisfy(id -> assertThat(wire.receive().body()).contains('"' + id + '"'));
    }
  }

  @Test
  void aClientThatSendsFarAheadOfItsReadingIsCutOff() {
    String id = newId();
    a.putProduct(id, product(1).put("description", "x".repeat(60_000))).send().expect(201);
    awaitInMemory(() -> b.getProduct(id));
    int requests = 300;

    try (Wire wire = new Wire(b.pod().port())) {
      wire.send(Wire.get("/v1/products/" + id).repeat(requests));

      assertThatThrownBy(() -> IntStream.range(0, requests).forEach(i -> wire.receive()))
          .rootCause()
          .isInstanceOf(IOException.class)
          .isNotInstanceOf(SocketTimeoutException.class);
    }
    b.getProduct(id).send().expect(200);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET /%zz HTTP/1.1\r\nHost: localhost\r\n\r\n",
        "GET / HTTP/1.1\r\n\r\n",
        "GET x HTTP/1.1\r\nHost: localhost\r\n\r\n"
      })
  void soIsOneThatSendsNothingButInvalidRequests(String request) {
    for (int port : List.of(b.pod().port(), b.pod().managementPort())) {
      try (Wire wire = new Wire(port)) {
        assertThatThrownBy(
                () -> IntStream.range(0, 300).forEach(i -> wire.send(request.repeat(1000))))
            .rootCause()
            .isInstanceOf(IOException.class);
      }
    }
  }

  @Test
  void aConnectionToMySqlOutlivesTheQuietAfterAWrite() {
    String connections =
        "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()";
    String id = a.newProduct(1);
    List<String> before;
    try (QueryLog ignored = database.queryLog()) {
      a.setPrice(id, 2);
      before =
          database.column(
              "SELECT thread_id FROM mysql.general_log WHERE user_host LIKE ? AND argument LIKE ?",
              "%[" + database.name() + "]%",
              "%/* levee:writes */%");
    }
    assertThat(before).isNotEmpty();

    // MySQL hangs up after two seconds on a connection that is still set for a transaction.
    Unchecked.sleep(Duration.ofSeconds(3));

    assertThat(database.column(connections)).containsAll(before);
  }

  @Test
  void importsThatAreAbandonedDuringACommitGiveUpTheirPlaces() throws SQLException {
    String lines =
        IntStream.range(0, 500)
            .mapToObj(n -> product(1).put("id", "left-" + n) + "\n")
            .collect(joining());
    String start =
        "POST /v1/import/products HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s"
            .formatted(Tokens.ADMIN, 2 * lines.length(), lines);

    whileProductsAreLocked(
        () -> {
          List<Wire> wires =
              IntStream.range(0, 8).mapToObj(n -> new Wire(a.pod().port()).send(start)).toList();
          Unchecked.sleep(Duration.ofMillis(400));
          wires.forEach(Wire::close);
          Unchecked.sleep(Duration.ofMillis(100));
        });

    await().until(() -> a.importText("products", "").send().succeeded());
  }

  @Test
  @Timing
  void aStoppingPodFinishesTheReadThatWentRoundTheRouter() throws SQLException {
    Pod stopping = shop.addPod(Map.of());
    stopping.start();
    String id = a.newProduct(1);

    try (Wire wire = usedConnection(stopping)) {
      whileProductsAreLocked(
          () -> {
            wire.send(Wire.get("/v1/products/" + id));
            await()
                .until(
                    () ->
                        database.number(
                                "SELECT COUNT(*) FROM information_schema.processlist WHERE state LIKE 'Waiting for table%' AND info LIKE ?",
                                "%" + id + "%")
                            > 0);
            stopping.terminate();
            Unchecked.sleep(Duration.ofMillis(500));
          });

      int status = wire.receive().status();
      assertThat(status).isIn(200, 503);
      // The load gives up if the table stays locked for 1.5 seconds.
      Deadline.expect(() -> assertThat(status).isEqualTo(200));
    }
    stopping.awaitExit();
  }

  private void whileProductsAreLocked(Runnable work) throws SQLException {
    try (Connection holder = database.connect();
        Statement statement = holder.createStatement()) {
      statement.execute("LOCK TABLES products WRITE");
      work.run();
    }
  }

  private static Wire usedConnection(Pod pod) {
    Wire wire = new Wire(pod.port());
    wire.send(Wire.get("/v1/products/nothing")).receive();
    return wire;
  }

  private long responsesCounted() {
    return (long) Scrape.of(b.pod()).sum("levee_responses_total");
  }

  /** The id, the tier and the tag's value are all that may differ. */
  private static Wire.Response withoutParticulars(Wire.Response response, String id) {
    response
        .headers()
        .replaceAll(
            (name, value) ->
                List.of("cache-status", "etag", "content-length").contains(name) ? "" : value);
    return new Wire.Response(
        response.status(), response.headers(), response.body().replace(id, "ID"));
  }
}
