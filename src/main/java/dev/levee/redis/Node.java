package dev.levee.redis;

import com.google.common.base.Throwables;
import dev.levee.base.Condition;
import dev.levee.base.Loop;
import dev.levee.base.Unavailable;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Future;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.ProtocolVersion;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.RedisOptions;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import io.vertx.redis.client.impl.types.ErrorType;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One pipelined connection to one Redis server. A command that takes too long closes it, and until
 * {@link #tend} has made it again every command fails at once: that is Redis's circuit breaker.
 */
final class Node {
  private static final Duration TIME_LIMIT = Duration.ofMillis(400);
  private static final Duration CONNECT_LIMIT = Duration.ofSeconds(2);

  private final Loop loop;
  private final URI url;
  private final RedisOptions options;
  private final Condition condition;
  private io.vertx.redis.client.@Nullable Redis client;
  private @Nullable RedisConnection connection;
  private Consumer<Response> onMessage = ignored -> {};

  Node(Loop loop, URI url, Optional<String> ca) {
    this.loop = loop;
    this.url = url;
    condition = new Condition("Redis at " + url.getHost() + ":" + url.getPort());
    options =
        new RedisOptions()
            .setConnectionString(url.toString())
            .setPreferredProtocolVersion(ProtocolVersion.RESP2)
            .setMaxWaitingHandlers(8192)
            .setPoolCleanerInterval(-1);
    options
        .getNetClientOptions()
        .setSsl(url.getScheme().equals("rediss"))
        .setHostnameVerificationAlgorithm("HTTPS");
    ca.ifPresent(
        path ->
            options.getNetClientOptions().setTrustOptions(new PemTrustOptions().addCertPath(path)));
  }

  URI url() {
    return url;
  }

  boolean isUp() {
    return connection != null;
  }

  void onMessage(Consumer<Response> listener) {
    onMessage = listener;
  }

  /** Connects, unless it is connected or connecting. Never fails. */
  Uni<Void> tend() {
    if (client != null) {
      return Uni.createFrom().voidItem();
    }
    var attempt = io.vertx.redis.client.Redis.createClient(loop.context().owner(), options);
    client = attempt;
    // A server that is loading its data accepts connections, but no PING.
    Future<RedisConnection> opening =
        attempt.connect().compose(opened -> opened.send(Request.cmd(Command.PING)).map(opened));
    return loop.within(CONNECT_LIMIT, "no answer", UniHelper.toUni(opening))
        .invoke(
            opened -> {
              if (!attempt.equals(client)) {
                return;
              }
              connection =
                  opened
                      .handler(message -> onMessage.accept(message))
                      .endHandler(ignored -> lose(opened, "the connection was closed"))
                      .exceptionHandler(failure -> lose(opened, failure.getMessage()));
              condition.mended();
            })
        .onFailure()
        .invoke(failure -> fail(Throwables.getRootCause(failure).getMessage()))
        .onFailure()
        .recoverWithNull()
        .replaceWithVoid();
  }

  Uni<Response> send(Request request) {
    RedisConnection current = connection;
    if (current == null) {
      return Uni.createFrom().failure(new Unavailable("Redis cannot be reached."));
    }
    return loop.within(TIME_LIMIT, "no answer", UniHelper.toUni(current.send(request)))
        .onFailure()
        .transform(
            failure -> {
              // A demoted master still answers; a new connection may find its successor under the
              // same name.
              if (!(failure instanceof ErrorType error) || error.is("READONLY")) {
                lose(current, failure.getMessage());
              }
              return new Unavailable("Redis failed.");
            });
  }

  void close() {
    var closing = client;
    client = null;
    connection = null;
    if (closing != null) {
      closing.close();
    }
  }

  private void lose(RedisConnection lost, @Nullable String why) {
    if (lost.equals(connection)) {
      fail(why);
    }
  }

  private void fail(@Nullable String why) {
    if (!loop.isStopped()) {
      condition.failed(
          why
              + ". Levee goes on without it, more slowly; if that lasts, check the server and the LEVEE_REDIS_ settings.");
    }
    close();
  }
}
