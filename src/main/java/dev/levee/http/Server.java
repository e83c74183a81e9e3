package dev.levee.http;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.annotations.QuarkusMain;
import io.quarkus.vertx.http.HttpServerOptionsCustomizer;
import io.vertx.core.http.HttpServerOptions;
import jakarta.inject.Singleton;

/** Starts Quarkus, with the settings of its HTTP server that it has no properties for. */
@QuarkusMain
@Singleton
public final class Server implements HttpServerOptionsCustomizer {
  public static void main(String... arguments) {
    // Entrance checks URLs instead. Quarkus would answer with no problem document.
    System.setProperty("vertx.disableURIValidation", "true");
    Quarkus.run(arguments);
  }

  @Override
  public void customizeHttpServer(HttpServerOptions options) {
    options.getInitialSettings().setMaxConcurrentStreams(Http2RequestMeter.MOST_STREAMS);
    // Levee has no WebSockets, and their handler would look at every request and response.
    options
        .setPerFrameWebSocketCompressionSupported(false)
        .setPerMessageWebSocketCompressionSupported(false);
  }
}
