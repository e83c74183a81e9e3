package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.json;
import static dev.levee.acceptance.Bodies.line;
import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.objects;
import static java.time.temporal.ChronoUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.levee.stack.Reply;
import dev.levee.stack.Unchecked;
import dev.levee.timing.Deadline;
import dev.levee.timing.Timing;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A reservation's life, one step at a time. */
class ReservationsIT extends Acceptance {
  @Test
  void aCartIsHeldForHalfAnHourAtTodaysPrices() {
    String id = a.newStock(10);

    JsonObject held =
        a.reserve(cart(line(id, 2), line(id, 4)).put("userId", "17850")).send().expect(201).json();
    a.setPrice(id, 999);

    assertThat(held.getMap()).containsEntry("status", "held").containsEntry("userId", "17850");
    assertThat(held.getString("expiresAt")).endsWith("Z");
    assertThat(held.getInstant("expiresAt"))
        .isCloseTo(Instant.now().plusSeconds(1800), within(10, SECONDS));
    assertThat(objects(held, "lines"))
        .containsExactly(
            line(id, 6).mergeIn(json("{'unitPrice':100,'currency':'GBP','deal':false}")));
    assertThat(b.reservation(held.getString("id"))).isEqualTo(held);
    assertThat(b.available(id)).isEqualTo(4);
  }

  @Test
  void aShortCartTakesNothingAndNamesEachShortLine() {
    String plenty = a.newStock(10);
    String scarce = a.newStock(2);
    String never = a.newProduct(1);
    JsonObject cart = cart(line(plenty, 1), line(scarce, 2), line(never, 1), line(scarce, 1));

    for (int attempt = 0; attempt < 2; attempt++) {
      assertThat(objects(refused(b.reserve(cart), 409, "out-of-stock"), "lines"))
          .containsExactlyInAnyOrder(
              json("{'productId':'%s','requested':3,'available':2}", scarce),
              json("{'productId':'%s','requested':1,'available':0}", never));
    }
    refused(b.reserve(cart(line(plenty, 1), line(newId(), 1))), 422, "unknown-product");

    a.assertCounts(plenty, 10, 0);
  }

  @Test
  void aCartOf2000ProductsIsTakenWhole() {
    List<String> ids = a.newStocks(2000, 1);

    String held = a.hold(cart(ids.stream().map(id -> line(id, 1)).toArray(JsonObject[]::new)));

    assertThat(b.reservation(held).getJsonArray("lines")).hasSize(2000);
    assertThat(b.available(ids.get(1999))).isZero();
  }

  @Test
  void anotherPriceThanExpectedIsRefused() {
    String id = a.newStock(10);
    JsonObject cart = cart(line(id, 1).put("expectedPrice", 100));
    b.hold(cart);

    a.setPrice(id, 90);

    refused(b.reserve(cart), 409, "price-changed");
    refused(
        b.reserve(cart(line(id, 1), cart.getJsonArray("lines").getJsonObject(0))),
        409,
        "price-changed");
    b.assertCounts(id, 10, 1);
  }

  @ParameterizedTest
  @CsvSource({
    "confirm,                 200, confirmed, 10, 3",
    "cancel,                  200, cancelled, 10, 0",
    "fulfill,                 409, held,      10, 3",
    "confirm confirm,         200, confirmed, 10, 3",
    "confirm cancel,          200, cancelled, 10, 0",
    "confirm fulfill,         200, fulfilled, 7,  0",
    "confirm fulfill fulfill, 200, fulfilled, 7,  0",
    "confirm fulfill cancel,  409, fulfilled, 7,  0",
    "cancel cancel,           200, cancelled, 10, 0",
    "cancel confirm,          409, cancelled, 10, 0",
    "cancel fulfill,          409, cancelled, 10, 0"
  })
  void stepsFollowTheStatus(String steps, int last, String status, int onHand, int reserved) {
    String id = a.newStock(10);
    String held = a.hold(cart(line(id, 3)));

    List<Reply> replies = new ArrayList<>();
    for (String step : steps.split(" ")) {
      replies.add(pod(replies.size()).advance(held, step).send());
    }

    replies.get(replies.size() - 1).expect(last);
    assertThat(b.reservation(held).getString("status")).isEqualTo(status);
    b.assertCounts(id, onHand, reserved);
  }

  @Test
  @Timing
  void aHoldIsReleasedWithinTwoSecondsAndALatePaymentTakesItAgainIfItCan() {
    String id = a.newStock(3);
    String held = a.hold(cart(line(id, 2)).put("holdSeconds", 1));
    String paid = a.hold(cart(line(id, 1)).put("holdSeconds", 2));
    a.advance(paid, "confirm").send().expect(200);
    Instant expiresAt = a.reservation(held).getInstant("expiresAt");

    Unchecked.sleep(Duration.between(Instant.now(), expiresAt.plusSeconds(2)));

    String statusWhenDue = b.reservation(held).getString("status");
    b.awaitExpiry(held);
    assertThat(b.available(id)).isEqualTo(2);
    assertThat(b.reservation(paid).getString("status")).isEqualTo("confirmed");
    refused(b.change(held, json("{'holdSeconds':60}")), 409, "wrong-status");

    String rival = b.hold(cart(line(id, 1)));
    refused(b.advance(held, "confirm"), 409, "out-of-stock");
    b.advance(rival, "cancel").send().expect(200);
    a.setPrice(id, 999);
    JsonObject late = b.advance(held, "confirm").send().expect(200).json();
    assertThat(objects(late, "lines").get(0).getInteger("unitPrice")).isEqualTo(100);
    a.assertCounts(id, 3, 3);
    Deadline.expect(() -> assertThat(statusWhenDue).isEqualTo("expired"));
  }

  @Test
  void unitsThatStayInAChangedCartKeepTheirPrice() {
    String kept = a.newStock(5);
    String dropped = a.newStock(5);
    String held = a.hold(cart(line(kept, 2), line(dropped, 1)));
    a.setPrice(kept, 150);

    JsonObject changed =
        b.change(held, cart(line(kept, 5)).put("holdSeconds", 604_800)).send().expect(200).json();

    assertThat(objects(changed, "lines"))
        .extracting(line -> line.getInteger("quantity"), line -> line.getInteger("unitPrice"))
        .containsExactly(tuple(2, 100), tuple(3, 150));
    assertThat(changed.getInstant("expiresAt"))
        .isCloseTo(Instant.now().plusSeconds(604_800), within(10, SECONDS));
    assertThat(a.available(kept)).isZero();
    assertThat(a.available(dropped)).isEqualTo(5);
  }

  @Test
  void aRefusedChangeChangesNothing() {
    String first = a.newStock(5);
    String second = a.newStock(1);
    String held = a.hold(cart(line(first, 2)));
    JsonObject before = a.reservation(held);

    refused(b.change(held, cart(line(second, 2)).put("holdSeconds", 5)), 409, "out-of-stock");
    refused(b.change(held, cart(line(newId(), 1))), 422, "unknown-product");

    assertThat(a.reservation(held)).isEqualTo(before);
    a.assertCounts(first, 5, 2);
    a.assertCounts(second, 1, 0);
  }

  @Test
  void aKeyGivesItsReservationAsItNowStands() {
    String id = a.newStock(1);
    String key = newId();
    String held = a.hold(key, cart(line(id, 1)));
    JsonObject confirmed = a.advance(held, "confirm").send().expect(200).json();
    JsonObject reordered = json("{'lines':[{'quantity':1,'productId':'%s'}]}", id);

    assertThat(b.reserve(key, reordered).send().expect(201).json()).isEqualTo(confirmed);
    refused(b.reserve(key, cart(line(id, 2))), 422, "idempotency-key-reused");
    b.assertCounts(id, 1, 1);
  }

  @Test
  void aRefusalIsNotRemembered() {
    String id = a.newStock(0);
    String key = newId();
    refused(b.reserve(key, cart(line(id, 1))), 409, "out-of-stock");

    a.setOnHand(id, 1);

    b.reserve(key, cart(line(id, 1))).send().expect(201);
  }

  @Test
  void keysThatDifferInCaseAreDifferentKeys() {
    String id = a.newStock(2);

    Stream.of("a", "A").forEach(end -> a.reserve(id + end, cart(line(id, 1))).send().expect(201));

    b.assertCounts(id, 2, 2);
  }

  @Test
  void aUsersReservationsAreListedInPages() {
    String id = a.newStock(10);
    String user = newId();
    List<String> held =
        Stream.generate(() -> a.hold(cart(line(id, 1)).put("userId", user))).limit(5).toList();
    a.hold(cart(line(id, 1)));

    assertThat(b.readAll("/v1/reservations?limit=2&userId=" + user))
        .extracting(reservation -> reservation.getString("id"))
        .containsExactlyInAnyOrderElementsOf(held);
  }
}
