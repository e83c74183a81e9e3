package dev.levee.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.impl.VertxHandler;

/**
 * Adds a protocol's meters before that protocol sees its first byte. Vert.x appends its handlers as
 * it learns what the client speaks, so this one keeps moving to the end of the pipeline, where it
 * is just ahead of whatever comes next.
 */
final class MeterInstaller extends ChannelInboundHandlerAdapter {
  private final ClientConnection connection;
  private final HttpServerOptions options;

  MeterInstaller(ClientConnection connection, HttpServerOptions options) {
    this.connection = connection;
    this.options = options;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ChannelPipeline pipeline = context.pipeline();
    Http2ConnectionHandler http2 = pipeline.get(Http2ConnectionHandler.class);
    if (http2 != null) {
      Http2RequestMeter.install(http2, connection);
      Http2AnswerMeter.install(http2, connection);
    } else {
      meterHttp1(pipeline);
      if (pipeline.get(VertxHandler.class) == null) {
        pipeline.addLast(new MeterInstaller(connection, options));
      }
    }
    // The removed context still leads to its successor.
    pipeline.remove(this);
    context.fireChannelRead(message);
  }

  private void meterHttp1(ChannelPipeline pipeline) {
    ChannelHandlerContext decoder = pipeline.context(HttpRequestDecoder.class);
    if (decoder != null && !(decoder.handler() instanceof Http1Decoder)) {
      Http1Decoder metered = new Http1Decoder(options, connection);
      pipeline.replace(decoder.name(), decoder.name(), metered);
      pipeline.addAfter(
          pipeline.context(HttpResponseEncoder.class).name(),
          null,
          new Http1RequestMeter(metered, connection));
    }
  }
}
