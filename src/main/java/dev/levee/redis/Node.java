package dev.levee.redis;

import com.google.common.base.Throwables;
import dev.levee.base.Condition;
import dev.levee.base.Loop;
import dev.levee.base.Resolver;
import dev.levee.base.ServerUrl;
import dev.levee.base.Unavailable;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Future;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.ProtocolVersion;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.RedisOptions;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import io.vertx.redis.client.impl.types.ErrorType;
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
  private final Resolver resolver;
  private final ServerUrl url;
  private final ErrorReplies errors;
  private final RedisOptions options;
  private final Condition condition;
  private io.vertx.redis.client.@Nullable Redis client;
  private @Nullable RedisConnection connection;
  private boolean resolving;
  private boolean closed;
  private Consumer<Response> onMessage = ignored -> {};

  Node(Loop loop, Resolver resolver, ErrorReplies errors, ServerUrl url, Optional<String> ca) {
    this.loop = loop;
    this.resolver = resolver;
    this.errors = errors;
    this.url = url;
    condition = new Condition("Redis at " + url);
    options =
        new RedisOptions()
            .setConnectionString(connectionString(url))
            .setPreferredProtocolVersion(ProtocolVersion.RESP2)
            .setMaxWaitingHandlers(8192)
            .setPoolCleanerInterval(-1);
    options
        .getNetClientOptions()
        .setSsl(url.scheme().equals("rediss"))
        .setHostnameVerificationAlgorithm("HTTPS");
    ca.ifPresent(
        path ->
            options.getNetClientOptions().setTrustOptions(new PemTrustOptions().addCertPath(path)));
  }

  /** {@link PinnedVertx} supplies the address. The client would read a plus sign as a space. */
  private static String connectionString(ServerUrl url) {
    String credentials = url.credentials().replace("+", "%2B").replace("@", "%40");
    return url.scheme()
        + "://"
        + (credentials.isEmpty() ? "" : credentials + "@")
        + "unused.invalid"
        + url.path();
  }

  ServerUrl url() {
    return url;
  }

  boolean isUp() {
    return connection != null;
  }

  @Nullable String problem() {
    return condition.problem();
  }

  void onMessage(Consumer<Response> listener) {
    onMessage = listener;
  }

  /** Connects, unless it is connected or connecting. Never fails. */
  Uni<Void> tend() {
    if (client != null || resolving) {
      return Uni.createFrom().voidItem();
    }
    resolving = true;
    return resolver
        .resolve(url.host(), url.port())
        .eventually(
            () -> {
              resolving = false;
            })
        .call(address -> closed ? Uni.createFrom().voidItem() : connect(address))
        .onFailure()
        .invoke(failure -> fail(Throwables.getRootCause(failure).getMessage()))
        .onFailure()
        .recoverWithNull()
        .replaceWithVoid();
  }

  private Uni<RedisConnection> connect(SocketAddress address) {
    var attempt =
        io.vertx.redis.client.Redis.createClient(
            new PinnedVertx(loop.context().owner(), address), options);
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
            });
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
              if (failure instanceof ErrorType error) {
                errors.note(request, error);
              }
              return new Unavailable("Redis failed.");
            });
  }

  /** For good. */
  void close() {
    closed = true;
    disconnect();
  }

  private void disconnect() {
    var closing = client;
    client = null;
    connection = null;
    if (closing != null && !loop.isStopped()) {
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
    disconnect();
  }
}
