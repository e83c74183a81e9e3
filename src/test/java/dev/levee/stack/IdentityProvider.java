package dev.levee.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.jose4j.jwk.EcJwkGenerator;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jwk.PublicJsonWebKey;
import org.jose4j.jwk.RsaJwkGenerator;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.keys.EllipticCurves;

/** A JWKS on loopback, which can misbehave. */
public final class IdentityProvider implements AutoCloseable {
  /** A pair of keys, with an id of its own. */
  public record Key(PublicJsonWebKey pair) {
    public static Key rsa() {
      return named(Unchecked.get(() -> RsaJwkGenerator.generateJwk(2048)), "RS256");
    }

    public static Key ec() {
      return named(Unchecked.get(() -> EcJwkGenerator.generateJwk(EllipticCurves.P256)), "ES256");
    }

    private static Key named(PublicJsonWebKey pair, String algorithm) {
      pair.setKeyId(UUID.randomUUID().toString());
      pair.setAlgorithm(algorithm);
      return new Key(pair);
    }

    /** An admin's token that no pod has seen, and so cannot remember. */
    public String newToken() {
      return sign(Tokens.claims(UUID.randomUUID().toString(), "admin"));
    }

    public String sign(JsonObject claims) {
      JsonWebSignature token = new JsonWebSignature();
      token.setPayload(claims.encode());
      token.setKey(pair.getPrivateKey());
      token.setKeyIdHeaderValue(pair.getKeyId());
      token.setAlgorithmHeaderValue(pair.getAlgorithm());
      return Unchecked.get(token::getCompactSerialization);
    }
  }

  private record Answer(int status, String body) {}

  private static final Answer SILENCE = new Answer(0, "");

  private final HttpServer server =
      Unchecked.get(() -> HttpServer.create(new InetSocketAddress(Machine.LOOPBACK, 0), 0));
  private final AtomicInteger fetches = new AtomicInteger();
  private volatile Answer answer = SILENCE;
  private volatile int maxAgeSeconds = 3600;

  public IdentityProvider() {
    server.createContext("/keys", this::serve);
    server.start();
  }

  public Map<String, String> settings() {
    return Map.of(
        "MP_JWT_VERIFY_PUBLICKEY_LOCATION",
        "http://%s:%d/keys".formatted(Machine.LOOPBACK, server.getAddress().getPort()));
  }

  /** What the answers say of their own lifetime. */
  public void maxAge(int seconds) {
    maxAgeSeconds = seconds;
  }

  public void publish(Key... keys) {
    JsonWebKeySet set = new JsonWebKeySet();
    for (Key key : keys) {
      set.addJsonWebKey(key.pair());
    }
    answer(200, set.toJson());
  }

  public void answer(int status, String body) {
    answer = new Answer(status, body);
  }

  /** Takes requests, and never answers them. */
  public void hang() {
    answer = SILENCE;
  }

  public int fetches() {
    return fetches.get();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void serve(HttpExchange exchange) throws IOException {
    Answer now = answer;
    fetches.incrementAndGet();
    if (!now.equals(SILENCE)) {
      exchange.getResponseHeaders().set("Cache-Control", "max-age=" + maxAgeSeconds);
      exchange.sendResponseHeaders(now.status(), 0);
      exchange.getResponseBody().write(now.body().getBytes(UTF_8));
      exchange.close();
    }
  }
}
