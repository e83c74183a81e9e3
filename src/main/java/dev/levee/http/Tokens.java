package dev.levee.http;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.levee.base.ServerClock;
import dev.levee.base.Unavailable;
import dev.levee.http.RefusedToken.Reason;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import jakarta.inject.Singleton;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Checks bearer tokens. A signature costs far more than a hit, so a good token is remembered for a
 * while.
 */
@Singleton
public final class Tokens {
  private static final String SCHEME = "Bearer ";

  private static final int MOST_WAITING = 2048;

  private final SigningKeys keys;
  private final TokenVerifier verifier;
  private final TokenRefusals refusals;
  private final ServerClock clock;
  private final WorkerExecutor workers;
  private final Semaphore waiting = new Semaphore(MOST_WAITING);
  private final Cache<String, Caller> verified;

  Tokens(
      Vertx vertx,
      SigningKeys keys,
      TokenVerifier verifier,
      TokenRefusals refusals,
      ServerClock clock) {
    this.clock = clock;
    this.keys = keys;
    this.verifier = verifier;
    this.refusals = refusals;
    workers =
        vertx.createSharedWorkerExecutor(
            "levee-tokens", Math.max(2, Runtime.getRuntime().availableProcessors()));
    verified =
        Caffeine.newBuilder()
            .maximumWeight(Runtime.getRuntime().maxMemory() / 16)
            .<String, Caller>weigher((header, caller) -> header.length() + 300)
            .executor(Runnable::run)
            .build();
  }

  Uni<Caller> identify(@Nullable String header) {
    if (header == null || !header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
      return Uni.createFrom().failure(unauthenticated("This needs a bearer token."));
    }
    Caller known = verified.getIfPresent(header);
    if (known != null && known.expiresAtMillis() > clock.millis()) {
      return Uni.createFrom().item(known);
    }
    return keys.current()
        .chain(
            set ->
                verify(header, set)
                    .onFailure(Tokens::hasUnknownKey)
                    .recoverWithUni(
                        refused ->
                            // The provider may just have rotated its key.
                            keys.latest()
                                .chain(
                                    latest ->
                                        latest.equals(set)
                                            ? Uni.createFrom().failure(refused)
                                            : verify(header, latest))))
        .invoke(caller -> verified.put(header, caller))
        .onFailure(RefusedToken.class)
        .transform(this::refuse);
  }

  private Uni<Caller> verify(String header, KeySet set) {
    if (!waiting.tryAcquire()) {
      return Uni.createFrom()
          .failure(new Unavailable("Too many tokens are waiting to be checked."));
    }
    String token = header.substring(SCHEME.length()).strip();
    return UniHelper.toUni(
        workers
            .executeBlocking(() -> verifier.verify(token, set), false)
            .andThen(ignored -> waiting.release()));
  }

  private static boolean hasUnknownKey(Throwable failure) {
    return failure instanceof RefusedToken refused && refused.reason == Reason.UNKNOWN_KEY;
  }

  private Problem refuse(RefusedToken refused) {
    refusals.note(refused.reason);
    return unauthenticated(
        refused.reason == Reason.EXPIRED ? "The token has expired." : "The token is not valid.");
  }

  private static Problem unauthenticated(String detail) {
    return new Problem(401, "unauthenticated", detail);
  }
}
