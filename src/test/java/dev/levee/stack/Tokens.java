package dev.levee.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Signature;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** RS256 tokens, signed with a key that lives as long as this JVM. */
public final class Tokens {
  private static final String ISSUER = "https://issuer.test";
  private static final KeyPair KEYS = newKeys();
  private static final Path PUBLIC_KEY = writePublicKey();

  public static final String ADMIN = of("an-admin", "admin");
  public static final String CHECKOUT = of("a-checkout", "checkout");
  public static final String WAREHOUSE = of("a-warehouse", "warehouse");

  private Tokens() {}

  public static String of(String subject, String... groups) {
    return sign(claims(subject, groups));
  }

  /** The claims of a good token, for a test to spoil. */
  public static JsonObject claims(String subject, String... groups) {
    long now = Instant.now().getEpochSecond();
    return new JsonObject()
        .put("iss", ISSUER)
        .put("aud", "levee")
        .put("sub", subject)
        .put("groups", List.of(groups))
        .put("iat", now)
        .put("exp", now + 7 * 24 * 3600);
  }

  public static String sign(JsonObject claims) {
    return sign(claims, KEYS.getPrivate());
  }

  /** A token signed with a key that no pod trusts. */
  public static String signWithAnotherKey(JsonObject claims) {
    return sign(claims, newKeys().getPrivate());
  }

  /** The settings of a pod that trusts these tokens. */
  public static Map<String, String> settings() {
    return Map.of(
        "MP_JWT_VERIFY_PUBLICKEY_LOCATION", PUBLIC_KEY.toString(), "MP_JWT_VERIFY_ISSUER", ISSUER);
  }

  private static String sign(JsonObject claims, PrivateKey key) {
    String signed =
        encode("{\"alg\":\"RS256\",\"typ\":\"JWT\"}".getBytes(UTF_8))
            + "."
            + encode(claims.encode().getBytes(UTF_8));
    return Unchecked.get(
        () -> {
          Signature signature = Signature.getInstance("SHA256withRSA");
          signature.initSign(key);
          signature.update(signed.getBytes(UTF_8));
          return signed + "." + encode(signature.sign());
        });
  }

  private static String encode(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  private static KeyPair newKeys() {
    KeyPairGenerator generator = Unchecked.get(() -> KeyPairGenerator.getInstance("RSA"));
    generator.initialize(2048);
    return generator.generateKeyPair();
  }

  private static Path writePublicKey() {
    String pem =
        "-----BEGIN PUBLIC KEY-----\n%s\n-----END PUBLIC KEY-----\n"
            .formatted(Base64.getMimeEncoder().encodeToString(KEYS.getPublic().getEncoded()));
    return Unchecked.get(() -> Files.writeString(Machine.folder("key").resolve("public.pem"), pem));
  }
}
