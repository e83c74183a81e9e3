package dev.levee.acceptance;

import static dev.levee.acceptance.Bodies.cart;
import static dev.levee.acceptance.Bodies.json;
import static dev.levee.acceptance.Bodies.line;
import static dev.levee.acceptance.Bodies.newId;
import static dev.levee.acceptance.Bodies.objects;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the warehouse says, and what shoppers then see. */
class InventoryIT extends Acceptance {
  @Test
  void aProductThatWasNeverStockedHasNoneAndAnUnknownOneIsNotFound() {
    String id = newId();
    refused(b.get("/v1/inventory/" + id), 404, "not-found");
    refused(b.admin("GET", "/v1/inventory/" + id + "/counts"), 404, "not-found");
    refused(b.putCounts(id, json("{'onHand':1}")), 404, "not-found");
    refused(b.adjust(id, newId(), 1), 404, "not-found");

    a.setPrice(id, 1);

    assertThat(b.read("/v1/inventory/" + id)).isEqualTo(stock(id, 0));
    b.assertCounts(id, 0, 0);
  }

  @Test
  void aMultiGetKeepsTheOrderAsked() {
    List<String> ids = a.newStocks(2, 4);

    JsonObject answer =
        b.read("/v1/inventory" + Client.idQuery(List.of(ids.get(1), "missing", ids.get(0))));

    assertThat(objects(answer, "items"))
        .containsExactly(stock(ids.get(1), 4), stock(ids.get(0), 4));
    assertThat(answer.getJsonArray("missing")).containsExactly("missing");
  }

  @Test
  void aCountBelowWhatIsReservedShowsAsShortAndSellsNoMore() {
    String id = a.newStock(10);
    a.advance(a.hold(cart(line(id, 6))), "confirm").send().expect(200);

    a.setOnHand(id, 4);

    assertThat(b.counts(id))
        .isEqualTo(
            stock(id, 0).mergeIn(json("{'tracked':true,'onHand':4,'reserved':6,'short':2}")));
    assertThat(b.available(id)).isZero();
    refused(b.reserve(cart(line(id, 1))), 409, "out-of-stock");
  }

  @Test
  void anUntrackedProductIsAlwaysGranted() {
    String postage = a.newProduct(1);
    refused(b.reserve(cart(line(postage, 1))), 409, "out-of-stock");

    a.putCounts(postage, json("{'tracked':false}")).send().expect(200);

    b.hold(cart(line(postage, 1000)));
    assertThat(b.read("/v1/inventory/" + postage)).isEqualTo(stock(postage, null));
  }

  @Test
  void anAdjustmentCountsOnceForItsKey() {
    String id = a.newProduct(1);
    String key = newId();

    onBoth(pod -> pod.adjust(id, key, 5)).forEach(reply -> reply.expect(200));
    b.adjust(id, key, 5).send().expect(200);

    refused(b.adjust(id, key, 6), 422, "idempotency-key-reused");
    refused(b.adjust(id, newId(), -6), 409, "negative-stock");
    assertThat(a.available(id)).isEqualTo(5);
  }

  @Test
  void aStockReadShowsEveryAcknowledgedReservation() {
    int units = Trial.size(100, 2_000);
    String id = a.newStock(units);

    for (int sold = 1; sold <= units; sold++) {
      pod(sold).hold(cart(line(id, 1)));
      assertThat(pod(sold + 1).available(id)).isEqualTo(units - sold);
      assertThat(pod(sold).available(id)).isEqualTo(units - sold);
    }
  }

  private static JsonObject stock(String id, Integer available) {
    return new JsonObject().put("productId", id).put("available", available);
  }
}
