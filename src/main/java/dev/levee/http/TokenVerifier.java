package dev.levee.http;

import dev.levee.base.ServerClock;
import dev.levee.base.Settings;
import dev.levee.http.RefusedToken.Reason;
import io.smallrye.jwt.auth.principal.JWTAuthContextInfo;
import io.smallrye.jwt.auth.principal.JWTParser;
import io.smallrye.jwt.auth.principal.ParseException;
import jakarta.inject.Singleton;
import jakarta.json.JsonString;
import java.security.PublicKey;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwt.consumer.ErrorCodes;
import org.jose4j.jwt.consumer.InvalidJwtException;
import org.jose4j.lang.JoseException;

/** Checks one token's signature and claims. That is too slow for an event loop. */
@Singleton
final class TokenVerifier {
  /** So that a key which is withdrawn from the JWKS stops working. */
  private static final long LONGEST_MILLIS = TimeUnit.MINUTES.toMillis(5);

  private final JWTParser parser;
  private final JWTAuthContextInfo rules;
  private final ServerClock clock;
  private final String userClaim;

  TokenVerifier(
      JWTParser parser, JWTAuthContextInfo configured, ServerClock clock, Settings settings) {
    this.clock = clock;
    this.parser = parser;
    rules = new JWTAuthContextInfo(configured);
    // SigningKeys has the keys.
    rules.setPublicKeyLocation(null);
    userClaim = settings.userClaim;
  }

  /** Throws {@link RefusedToken}. */
  Caller verify(String text, KeySet keys) {
    JWTAuthContextInfo withKey = new JWTAuthContextInfo(rules);
    withKey.setPublicVerificationKey(
        keyOf(text, keys).orElseThrow(() -> new RefusedToken(Reason.UNKNOWN_KEY)));
    JsonWebToken token;
    try {
      token = parser.parse(text, withKey);
    } catch (ParseException | RuntimeException refused) {
      throw new RefusedToken(
          refused.getCause() instanceof InvalidJwtException invalid
              ? reasonOf(invalid)
              : Reason.CLAIMS);
    }
    long now = clock.millis();
    long expiresAt =
        Math.min(TimeUnit.SECONDS.toMillis(token.getExpirationTime()), now + LONGEST_MILLIS);
    // The parser would let it pass for another minute.
    if (expiresAt <= now) {
      throw new RefusedToken(Reason.EXPIRED);
    }
    // Not getName(), which prefers a name that users can often choose for themselves.
    Object claim = token.getClaim(userClaim);
    String userId =
        claim instanceof JsonString string ? string.getString() : Objects.toString(claim, null);
    return new Caller(userId, Set.copyOf(token.getGroups()), expiresAt);
  }

  private Optional<PublicKey> keyOf(String text, KeySet keys) {
    try {
      JsonWebSignature signed = new JsonWebSignature();
      signed.setCompactSerialization(text);
      String algorithm = signed.getAlgorithmHeaderValue();
      if (rules.getSignatureAlgorithm().stream()
          .anyMatch(accepted -> accepted.getAlgorithm().equals(algorithm))) {
        return keys.find(signed);
      }
    } catch (JoseException | RuntimeException unreadable) {
      throw new RefusedToken(Reason.MALFORMED);
    }
    throw new RefusedToken(Reason.MALFORMED);
  }

  private static Reason reasonOf(InvalidJwtException invalid) {
    if (invalid.hasErrorCode(ErrorCodes.SIGNATURE_INVALID)) {
      return Reason.SIGNATURE;
    }
    if (invalid.hasErrorCode(ErrorCodes.ISSUER_INVALID)
        || invalid.hasErrorCode(ErrorCodes.ISSUER_MISSING)) {
      return Reason.ISSUER;
    }
    if (invalid.hasErrorCode(ErrorCodes.AUDIENCE_INVALID)
        || invalid.hasErrorCode(ErrorCodes.AUDIENCE_MISSING)) {
      return Reason.AUDIENCE;
    }
    return invalid.hasExpired() ? Reason.EXPIRED : Reason.CLAIMS;
  }
}
