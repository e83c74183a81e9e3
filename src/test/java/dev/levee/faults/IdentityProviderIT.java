package dev.levee.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Http;
import dev.levee.stack.IdentityProvider;
import dev.levee.stack.IdentityProvider.Key;
import dev.levee.stack.Load;
import dev.levee.stack.Pod;
import dev.levee.stack.Reply;
import dev.levee.stack.Scrape;
import dev.levee.stack.Stack;
import dev.levee.stack.Tokens;
import dev.levee.stack.Unchecked;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import org.awaitility.core.ConditionFactory;
import org.jose4j.keys.RsaKeyUtil;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class IdentityProviderIT {

  private final Key spare = Key.rsa();
  @AutoClose private final IdentityProvider provider = new IdentityProvider();
  @AutoClose private final Stack shop = new Stack().with(provider.settings());
  private final Pod pod = shop.addPod(Map.of());

  @Test
  @Order(1)
  void aFirstAnswerThatIsAPageGives503UntilTheKeysCome() {
    provider.answer(200, "<html>Back soon</html>");
    pod.start();
    Key key = Key.rsa();
    String token = key.newToken();

    call(token).send().expect(503);
    soon().until(() -> pod.log().contains("The JWKS: cannot be fetched"));

    provider.publish(key);
    awaitAccepted(token);
    assertThat(Scrape.of(pod).sum("levee_jwks_failing")).isZero();
  }

  @Test
  void knownKeysServeOnWhileTheProviderFailsOrHangs() {
    provider.maxAge(1);
    Key key = rotate(Key.rsa());
    String foreign = Key.ec().newToken();

    provider.answer(500, "Down");
    Unchecked.sleep(Duration.ofMillis(1100));
    call(key.newToken()).send().expect(200);
    soon().until(() -> call(foreign).send().expect(401, 503).status() == 503);
    JsonObject status = call(key.newToken()).send().expect(200).json();
    assertThat(status.getJsonObject("jwks").getString("problem")).contains("500");
    assertThat(Scrape.of(pod).sum("levee_jwks_failing")).isOne();

    provider.hang();
    int before = provider.fetches();
    soon()
        .until(
            () -> {
              Load.run(16, 16, n -> call(foreign), (reply, n) -> reply.expect(503));
              return provider.fetches() > before;
            });
    call(key.newToken()).send().expect(200);
  }

  @Test
  void aKeyServesOnlyForItsRetention() {
    Key curve = Key.ec();
    String pem = RsaKeyUtil.pemEncode(curve.pair().getPublicKey());
    try (IdentityProvider own = new IdentityProvider()) {
      own.answer(200, pem);
      Map<String, String> settings = new HashMap<>(own.settings());
      settings.put("LEVEE_JWKS_RETENTION", "2s");
      Pod forgetful = shop.addPod(settings);
      forgetful.start();
      soon().until(() -> call(forgetful, curve.newToken()).send().succeeded());

      own.answer(500, "Down");
      soon().until(() -> call(forgetful, curve.newToken()).send().expect(200, 503).status() == 503);

      own.answer(200, pem);
      soon().until(() -> call(forgetful, curve.newToken()).send().succeeded());
      forgetful.kill();
    }
  }

  @Test
  void aRotationIsFollowedAfterAFloodOfForeignTokens() {
    Key key = rotate(Key.rsa());
    long began = System.nanoTime();
    int before = provider.fetches();
    String foreign = Key.rsa().newToken();
    soon().until(() -> call(foreign).send().expect(401, 503).status() == 401);
    Load.run(200, 8, n -> call(foreign), (reply, n) -> reply.expect(401, 503));

    rotate(Key.rsa());

    soon().until(() -> call(key.newToken()).send().expect(401, 503).status() == 401);
    long seconds = Duration.ofNanos(System.nanoTime() - began).toSeconds();
    assertThat((long) provider.fetches() - before).isLessThanOrEqualTo(1 + seconds / 2);
  }

  @Test
  void es256IsAcceptedAndRefusalsAreCountedByCause() {
    Key curve = rotate(Key.ec());
    Key impostor = Key.ec();
    impostor.pair().setKeyId(curve.pair().getKeyId());
    String unsigned = encode("{\"alg\":\"none\"}") + "." + encode(claims().encode()) + ".";
    Map<String, String> tokens =
        Map.of(
            "malformed", unsigned,
            "expired", curve.sign(claims().put("iat", 1).put("exp", 2)),
            "unknown-key", Key.ec().newToken(),
            "signature", impostor.newToken(),
            "issuer", curve.sign(claims().put("iss", "https://another.test")),
            "audience", curve.sign(claims().put("aud", "another")),
            "claims", curve.sign(claims().put("nbf", claims().getLong("exp"))));

    tokens.forEach(
        (cause, token) -> {
          String series = "levee_tokens_refused_total{cause=\"" + cause + "\"}";
          double before = Scrape.of(pod).sum(series);
          soon().until(() -> call(token).send().expect(401, 503).status() == 401);
          assertThat(Scrape.of(pod).sum(series)).as(cause).isEqualTo(before + 1);
        });

    assertThat(pod.log())
        .contains("its iss is not MP_JWT_VERIFY_ISSUER")
        .doesNotContain(tokens.values())
        .doesNotContain("somebody");
  }

  /**
   * Publishes the key beside a spare one, in place of all others, and waits until it is accepted.
   */
  private Key rotate(Key key) {
    provider.publish(spare, key);
    pod.start();
    soon().until(() -> call(key.newToken()).send().succeeded());
    return key;
  }

  private Http.Call call(String token) {
    return call(pod, token);
  }

  /** The status needs a token, and neither MySQL nor Redis. */
  private static Http.Call call(Pod pod, String token) {
    return pod.http().get("/v1/admin/status").as(token);
  }

  private void awaitAccepted(String token) {
    soon().until(() -> call(token).send().expect(200, 503), Reply::succeeded);
  }

  private static JsonObject claims() {
    return Tokens.claims("somebody", "admin");
  }

  private static String encode(String text) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(text.getBytes(UTF_8));
  }

  private static ConditionFactory soon() {
    return await().atMost(Duration.ofSeconds(20));
  }
}
