package dev.levee.http;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.quarkus.vertx.core.runtime.QuarkusExecutorFactory;
import io.quarkus.vertx.http.runtime.ServerLimitsConfig;
import io.quarkus.vertx.http.runtime.VertxHttpConfig;
import io.smallrye.config.SmallRyeConfig;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.impl.VertxBuilder;
import io.vertx.core.impl.transports.JDKTransport;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.spi.VertxServiceProvider;
import org.eclipse.microprofile.config.ConfigProvider;

/**
 * Puts every connection that either port accepts under the {@link ConnectionBounds}. Vert.x tells
 * of a connection only once a whole request has come, so this is done in its transport, which it
 * takes from {@code META-INF/services}.
 */
public final class BoundedTransport implements VertxServiceProvider {
  /** Left to itself, the kernel takes megabytes for each client that does not read. */
  private static final int SEND_BUFFER = 128 * 1024;

  @Override
  public void init(VertxBuilder builder) {
    // Any other Vert.x with these classes on its path, such as a test's, finds this too.
    if (!(builder.executorServiceFactory() instanceof QuarkusExecutorFactory)) {
      return;
    }
    ConnectionBounds bounds = new ConnectionBounds(Runtime.getRuntime().maxMemory());
    builder.findTransport(
        new JDKTransport() {
          @Override
          public void configure(
              NetServerOptions options, boolean domainSocket, ServerBootstrap bootstrap) {
            super.configure(options, domainSocket, bootstrap);
            bootstrap
                .childOption(ChannelOption.SO_SNDBUF, SEND_BUFFER)
                .handler(new Acceptor(bounds, decoderOptions()));
          }
        });
  }

  /** A transport is not given the HTTP options. Both ports take the API's limits on a head. */
  private static HttpServerOptions decoderOptions() {
    ServerLimitsConfig limits =
        ConfigProvider.getConfig()
            .unwrap(SmallRyeConfig.class)
            .getConfigMapping(VertxHttpConfig.class)
            .limits();
    return new HttpServerOptions()
        .setMaxInitialLineLength(limits.maxInitialLineLength())
        .setMaxHeaderSize(Math.toIntExact(limits.maxHeaderSize().asLongValue()))
        .setMaxChunkSize(Math.toIntExact(limits.maxChunkSize().asLongValue()));
  }

  private static final class Acceptor extends ChannelInboundHandlerAdapter {
    private final ConnectionBounds bounds;
    private final HttpServerOptions options;

    Acceptor(ConnectionBounds bounds, HttpServerOptions options) {
      this.bounds = bounds;
      this.options = options;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object accepted) {
      Channel channel = (Channel) accepted;
      ClientConnection connection = new ClientConnection(channel, bounds);
      channel.config().setRecvByteBufAllocator(new ReadBuffers(connection::mayRead));
      channel
          .pipeline()
          .addLast(new SocketMeter(connection), new MeterInstaller(connection, options));
      context.fireChannelRead(channel);
    }
  }
}
