package dev.levee.http;

import io.smallrye.jwt.algorithm.SignatureAlgorithm;
import io.smallrye.jwt.util.KeyUtils;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.spec.InvalidKeySpecException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jose4j.jwk.JsonWebKey;
import org.jose4j.jwk.PublicJsonWebKey;
import org.jose4j.jwk.Use;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.lang.JoseException;

/** Public keys that may sign tokens. There is at least one. */
record KeySet(List<PublicJsonWebKey> keys) {
  /** Reads a JWKS, one JWK, or a PEM key or certificate. */
  static KeySet parse(String text) throws GeneralSecurityException {
    List<PublicJsonWebKey> keys;
    try {
      keys =
          read(text).stream()
              .filter(key -> key instanceof PublicJsonWebKey)
              .map(key -> (PublicJsonWebKey) key)
              .filter(key -> !Use.ENCRYPTION.equals(key.getUse()))
              .toList();
    } catch (GeneralSecurityException | JoseException | RuntimeException unreadable) {
      keys = List.of();
    }
    if (keys.isEmpty()) {
      throw new GeneralSecurityException("the answer holds no public key");
    }
    return new KeySet(keys);
  }

  private static List<JsonWebKey> read(String text) throws GeneralSecurityException, JoseException {
    return text.strip().startsWith("{")
        ? Objects.requireNonNullElse(KeyUtils.loadJsonWebKeys(text), List.of())
        : List.of(JsonWebKey.Factory.newJwk(readPem(text)));
  }

  private static PublicKey readPem(String text) throws GeneralSecurityException {
    if (text.contains("BEGIN CERTIFICATE")) {
      return KeyUtils.decodeCertificate(text);
    }
    try {
      return KeyUtils.decodePublicKey(text, SignatureAlgorithm.RS256);
    } catch (InvalidKeySpecException notRsa) {
      return KeyUtils.decodePublicKey(text, SignatureAlgorithm.ES256);
    }
  }

  /** The key with the token's id or, if either has none, the only one that fits its algorithm. */
  Optional<PublicKey> find(JsonWebSignature token) throws JoseException {
    String id = token.getKeyIdHeaderValue();
    String type = token.getKeyType();
    String algorithm = token.getAlgorithmHeaderValue();
    List<PublicJsonWebKey> fitting =
        keys.stream()
            .filter(key -> key.getKeyType().equals(type))
            .filter(key -> key.getAlgorithm() == null || key.getAlgorithm().equals(algorithm))
            .toList();
    return fitting.stream()
        .filter(
            key ->
                (id == null || key.getKeyId() == null)
                    ? fitting.size() == 1
                    : id.equals(key.getKeyId()))
        .findFirst()
        .map(PublicJsonWebKey::getPublicKey);
  }
}
