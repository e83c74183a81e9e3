package dev.levee.redis;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.impl.CloseFuture;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;
import io.vertx.core.impl.VertxWrapper;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.SocketAddress;
import io.vertx.core.net.impl.NetClientImpl;

/**
 * A Vert.x whose connections all go to one resolved address. The Redis client takes only a URL: it
 * would look a name in it up on the event loop, and check a certificate against a number in it.
 */
final class PinnedVertx extends VertxWrapper {
  private final SocketAddress address;

  PinnedVertx(Vertx vertx, SocketAddress address) {
    super((VertxInternal) vertx);
    this.address = address;
  }

  @Override
  public NetClient createNetClient(NetClientOptions options) {
    CloseFuture closing = new CloseFuture();
    NetClientImpl client =
        new NetClientImpl(delegate, null, options, closing) {
          @Override
          public Future<NetSocket> connect(
              ContextInternal context, SocketAddress ignored, String serverName) {
            return super.connect(context, address, serverName);
          }
        };
    closing.add(client);
    return client;
  }
}
