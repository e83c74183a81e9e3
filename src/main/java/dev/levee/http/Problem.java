package dev.levee.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.vertx.core.http.HttpHeaders;
import org.jspecify.annotations.Nullable;

/** A refusal, as an RFC 9457 document with a stable code. */
public final class Problem extends RuntimeException {
  private static final CharSequence TYPE = HttpHeaders.createOptimized("application/problem+json");

  private final int status;
  private final String code;
  private final transient ObjectNode extra = Json.object();
  private transient volatile @Nullable Reply reply;

  public Problem(int status, String code, String detail) {
    // No stack trace: refusals are routine, and come in floods.
    super(detail, null, false, false);
    this.status = status;
    this.code = code;
  }

  public static Problem malformed(String detail) {
    return new Problem(400, "malformed", detail);
  }

  public static Problem forbidden() {
    return new Problem(403, "forbidden", "This token does not allow that.");
  }

  public static Problem notFound() {
    return new Problem(404, "not-found", "There is no such thing.");
  }

  public static Problem conflict(String code, String detail) {
    return new Problem(409, code, detail);
  }

  public static Problem invalid(String field, String complaint) {
    return new Problem(422, "invalid", field + " " + complaint + ".").at(field);
  }

  public static Problem unknownProduct(String field, String productId) {
    return new Problem(422, "unknown-product", "There is no product " + productId + ".")
        .at(field)
        .about(productId);
  }

  /** Names the field at fault. */
  public Problem at(String field) {
    extra.put("field", field);
    return this;
  }

  public Problem about(String productId) {
    extra.put("productId", productId);
    return this;
  }

  public Problem with(String name, JsonNode value) {
    extra.set(name, value);
    return this;
  }

  public String code() {
    return code;
  }

  /** Encoded once, since one refusal may go to thousands of buyers. */
  public Reply reply() {
    Reply encoded = reply;
    if (encoded == null) {
      ObjectNode document =
          Json.object()
              .put("type", "about:blank")
              .put("title", HttpResponseStatus.valueOf(status).reasonPhrase())
              .put("status", status)
              .put("code", code)
              .put("detail", getMessage());
      encoded = new Reply(status, TYPE, Json.encode(document.setAll(extra)), null, 0, null);
      reply = encoded;
    }
    return encoded;
  }
}
