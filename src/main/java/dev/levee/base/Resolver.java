package dev.levee.base;

import com.google.common.net.InetAddresses;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.vertx.UniHelper;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.net.SocketAddress;
import jakarta.inject.Singleton;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Looks host names up on worker threads. Vert.x would do so on the event loop, where a slow name
 * server stalls every hit, and in a native image it has no other way.
 *
 * <p>A look-up cannot be interrupted, so a name has one at a time. While they fail, its last
 * address serves on for a while. Confined to the {@link Loop}.
 */
@Singleton
public final class Resolver {
  /** With an address to fall back on, the wait is short enough for a lease to survive it. */
  private static final Duration BRIEF_WAIT = Duration.ofMillis(200);

  private static final Duration LONGEST_WAIT = Duration.ofMillis(1200);

  /** Not for ever, since the address may be given to another server. */
  private static final Duration FALLBACK = Duration.ofMinutes(10);

  private static final int THREADS = 4;

  private final Loop loop;
  private final WorkerExecutor workers;
  private final Map<String, Name> names = new HashMap<>();

  Resolver(Vertx vertx, Loop loop) {
    this.loop = loop;
    workers = vertx.createSharedWorkerExecutor("levee-names", THREADS, 1, TimeUnit.DAYS);
  }

  /** The address keeps the host's name, which TLS checks. Fails with {@link Unavailable}. */
  public Uni<SocketAddress> resolve(String host, int port) {
    if (InetAddresses.isInetAddress(host)) {
      return Uni.createFrom().item(SocketAddress.inetSocketAddress(port, host));
    }
    return loop.call(() -> UniHelper.toUni(names.computeIfAbsent(host, Name::new).address()))
        .map(address -> SocketAddress.inetSocketAddress(new InetSocketAddress(address, port)));
  }

  private final class Name {
    private final String host;
    private final Condition condition;
    private @Nullable Future<InetAddress> underWay;
    private @Nullable InetAddress last;
    private long failingSince;

    Name(String host) {
      this.host = host;
      condition = new Condition("The name " + host);
    }

    Future<InetAddress> address() {
      Future<InetAddress> answer = underWay == null ? lookUp() : underWay;
      return answer.recover(
          failure ->
              last != null && System.nanoTime() - failingSince < FALLBACK.toNanos()
                  ? Future.succeededFuture(last)
                  : Future.failedFuture(failure));
    }

    /** An answer that comes after the wait has ended still serves those who ask later. */
    private Future<InetAddress> lookUp() {
      Promise<InetAddress> answer = Promise.promise();
      underWay = answer.future();
      Runnable cancel =
          loop.after(
              last == null ? LONGEST_WAIT : BRIEF_WAIT,
              () -> fail(answer, "the name server does not answer"));
      workers
          .executeBlocking(() -> InetAddress.getByName(host), false)
          .onComplete(
              result -> {
                cancel.run();
                underWay = null;
                if (result.succeeded()) {
                  last = result.result();
                  condition.mended();
                  answer.tryComplete(last);
                } else {
                  fail(answer, "the name server gives no address");
                }
              });
      return answer.future();
    }

    private void fail(Promise<InetAddress> answer, String why) {
      if (condition.problem() == null) {
        failingSince = System.nanoTime();
      }
      condition.failed(why);
      answer.tryFail(new Unavailable(why));
    }
  }
}
