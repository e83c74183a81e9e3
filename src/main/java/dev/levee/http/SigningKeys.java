package dev.levee.http;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Comparators;
import dev.levee.base.Condition;
import dev.levee.base.Fatal;
import dev.levee.base.Loop;
import dev.levee.base.Settings;
import dev.levee.base.Unavailable;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.jwt.auth.principal.JWTAuthContextInfo;
import io.smallrye.jwt.util.ResourceUtils;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jose4j.lang.UnresolvableKeyException;
import org.jspecify.annotations.Nullable;

/**
 * The identity provider's keys. A file is read once. A URL is fetched every minute, and sooner for
 * a token whose key is unknown; a token with a known key never waits for it.
 *
 * <p>SmallRye JWT's own cache gives a URL up for good after one bad answer, keeps keys through an
 * outage either not at all or for ever, and fetches on the threads that check tokens. Fetching is
 * confined to the {@link Loop}.
 */
@Singleton
public final class SigningKeys {
  private record Fetched(KeySet keys, long at) {}

  private static final Duration REFRESH = Duration.ofMinutes(1);

  /** Anyone can send a token with an unknown key, so this bounds the provider's load. */
  private static final Duration BETWEEN_FETCHES = Duration.ofSeconds(2);

  private static final Duration LONGEST_WAIT = Duration.ofMillis(1500);

  private final Loop loop;
  private final @Nullable JwksClient client;
  private final WorkerExecutor worker;
  private final long retentionNanos;
  private final Condition condition = new Condition("The JWKS");
  private volatile @Nullable Fetched known;
  private Future<Void> lastFetch = Future.succeededFuture();
  private boolean fetching;
  private long fetchedAt = System.nanoTime() - BETWEEN_FETCHES.toNanos();

  SigningKeys(
      Vertx vertx, Loop loop, Settings settings, JWTAuthContextInfo jwt, MeterRegistry meters) {
    this.loop = loop;
    worker = vertx.createSharedWorkerExecutor("levee-jwks", 1, 1, TimeUnit.DAYS);
    String location = settings.keyLocation.strip();
    if (location.matches("https?://.*")) {
      client = connect(jwt, location);
      retentionNanos = settings.jwksRetention.toNanos();
      loop.every(Comparators.min(REFRESH, settings.jwksRetention.dividedBy(4)), this::fetch);
    } else {
      client = null;
      retentionNanos = Long.MAX_VALUE;
      known = new Fetched(readFile(location), System.nanoTime());
    }
    Gauge.builder("levee.jwks.failing", () -> problem() == null ? 0 : 1).register(meters);
  }

  /** Why the last fetch failed. */
  public @Nullable String problem() {
    return condition.problem();
  }

  /** Fails with {@link Unavailable} if there are none, or they are too old to trust. */
  Uni<KeySet> current() {
    KeySet keys = retained();
    return keys != null ? Uni.createFrom().item(keys) : latest();
  }

  /** What the provider has said in the last moments. Fails with {@link Unavailable} otherwise. */
  Uni<KeySet> latest() {
    return loop.call(this::fetch)
        .map(
            ignored -> {
              KeySet keys = retained();
              if (keys == null || problem() != null) {
                throw new Unavailable("The keys that sign tokens cannot be fetched.");
              }
              return keys;
            });
  }

  private @Nullable KeySet retained() {
    Fetched last = known;
    return last != null && System.nanoTime() - last.at() < retentionNanos ? last.keys() : null;
  }

  /** Never fails. Callers share a fetch, and stop waiting for one that is slow. */
  private Uni<Void> fetch() {
    if (client != null && !fetching && System.nanoTime() - fetchedAt >= BETWEEN_FETCHES.toNanos()) {
      Promise<Void> over = Promise.promise();
      lastFetch = over.future();
      fetching = true;
      Runnable cancel = loop.after(LONGEST_WAIT, () -> fail(over, "no answer"));
      worker
          .executeBlocking(client::fetch, false)
          .onComplete(
              result -> {
                cancel.run();
                fetching = false;
                fetchedAt = System.nanoTime();
                if (result.succeeded()) {
                  known = new Fetched(result.result(), fetchedAt);
                  condition.mended();
                  over.tryComplete();
                } else {
                  fail(over, Throwables.getRootCause(result.cause()).getMessage());
                }
              });
    }
    return UniHelper.toUni(lastFetch);
  }

  private void fail(Promise<Void> fetch, @Nullable String why) {
    condition.failed("cannot be fetched: " + why);
    fetch.tryComplete();
  }

  private static JwksClient connect(JWTAuthContextInfo jwt, String url) {
    try {
      return new JwksClient(jwt, url);
    } catch (IOException | UnresolvableKeyException | RuntimeException failure) {
      throw Fatal.stop(
          "SMALLRYE_JWT_CLIENT_TLS_CERTIFICATE_PATH is not valid. Set it to a readable PEM certificate.");
    }
  }

  private static KeySet readFile(String location) {
    try {
      return KeySet.parse(requireNonNull(ResourceUtils.readResource(location), "no such file"));
    } catch (IOException | GeneralSecurityException | RuntimeException failure) {
      throw Fatal.stop(
          "MP_JWT_VERIFY_PUBLICKEY_LOCATION does not lead to an RSA or EC public key. Set it to a readable PEM file or a JWKS URL.");
    }
  }
}
