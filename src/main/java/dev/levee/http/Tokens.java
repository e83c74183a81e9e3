package dev.levee.http;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Throwables;
import dev.levee.base.Fatal;
import dev.levee.base.Settings;
import dev.levee.base.Unavailable;
import io.smallrye.jwt.auth.principal.JWTParser;
import io.smallrye.jwt.auth.principal.ParseException;
import io.smallrye.jwt.util.KeyUtils;
import io.smallrye.jwt.util.ResourceUtils;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import jakarta.inject.Singleton;
import jakarta.json.JsonString;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.jspecify.annotations.Nullable;

/**
 * Checks bearer tokens. A signature costs far more than a hit, so a good token is remembered for a
 * while.
 */
@Singleton
public final class Tokens {
  private static final String SCHEME = "Bearer ";

  /** So that a key which is withdrawn from the JWKS stops working. */
  private static final long REMEMBER_MILLIS = TimeUnit.MINUTES.toMillis(5);

  private static final int MOST_WAITING = 2048;

  private final JWTParser parser;
  private final String userClaim;
  private final WorkerExecutor verifiers;
  private final Semaphore waiting = new Semaphore(MOST_WAITING);
  private final Cache<String, Caller> verified;

  Tokens(Vertx vertx, JWTParser parser, Settings settings) {
    this.parser = parser;
    userClaim = settings.userClaim;
    // Off the event loop, since fetching a JWKS blocks.
    verifiers =
        vertx.createSharedWorkerExecutor(
            "levee-tokens", Math.max(2, Runtime.getRuntime().availableProcessors()));
    verified =
        Caffeine.newBuilder()
            .maximumWeight(Runtime.getRuntime().maxMemory() / 16)
            .<String, Caller>weigher((header, caller) -> header.length() + 300)
            .executor(Runnable::run)
            .build();
    requireReadableKey(settings.keyLocation);
  }

  Uni<Caller> identify(@Nullable String header) {
    if (header == null || !header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
      return Uni.createFrom().failure(unauthenticated("This needs a bearer token."));
    }
    Caller known = verified.getIfPresent(header);
    if (known != null && known.expiresAtMillis() > System.currentTimeMillis()) {
      return Uni.createFrom().item(known);
    }
    if (!waiting.tryAcquire()) {
      return Uni.createFrom()
          .failure(new Unavailable("Too many tokens are waiting to be checked."));
    }
    return UniHelper.toUni(
        verifiers
            .executeBlocking(() -> verify(header), false)
            .andThen(ignored -> waiting.release()));
  }

  private Caller verify(String header) {
    JsonWebToken token;
    try {
      token = parser.parse(header.substring(SCHEME.length()).strip());
    } catch (ParseException | RuntimeException refused) {
      if (Throwables.getCausalChain(refused).stream().anyMatch(IOException.class::isInstance)) {
        throw new Unavailable("The keys that sign tokens cannot be fetched.");
      }
      throw unauthenticated("The token is not valid.");
    }
    long now = System.currentTimeMillis();
    long expiresAt =
        Math.min(TimeUnit.SECONDS.toMillis(token.getExpirationTime()), now + REMEMBER_MILLIS);
    // The parser would let it pass for another minute.
    if (expiresAt <= now) {
      throw unauthenticated("The token has expired.");
    }
    // Not getName(), which prefers a name that users can often choose for themselves.
    Object claim = token.getClaim(userClaim);
    String userId =
        claim instanceof JsonString text ? text.getString() : Objects.toString(claim, null);
    Caller caller = new Caller(userId, Set.copyOf(token.getGroups()), expiresAt);
    verified.put(header, caller);
    return caller;
  }

  private static Problem unauthenticated(String detail) {
    return new Problem(401, "unauthenticated", detail);
  }

  /** The parser reads its key only for the first token. A JWKS URL may well be down for now. */
  private static void requireReadableKey(String location) {
    if (location.startsWith("http://") || location.startsWith("https://")) {
      return;
    }
    try {
      String key = requireNonNull(ResourceUtils.readResource(location), "no such file");
      if (key.contains("BEGIN CERTIFICATE")) {
        KeyUtils.decodeCertificate(key);
      } else if (!key.strip().startsWith("{")) {
        KeyUtils.decodePublicKey(key);
      }
    } catch (IOException | GeneralSecurityException | RuntimeException failure) {
      throw Fatal.stop(
          "MP_JWT_VERIFY_PUBLICKEY_LOCATION does not lead to an RSA public key. Set it to a readable PEM file or a JWKS URL.");
    }
  }
}
