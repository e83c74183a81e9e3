package dev.levee.base;

import io.quarkus.vertx.VertxOptionsCustomizer;
import io.vertx.core.VertxOptions;
import jakarta.inject.Singleton;

/** Quarkus starts at least two event loops. On one core they would only take turns, at a cost. */
@Singleton
final class EventLoops implements VertxOptionsCustomizer {
  @Override
  public void accept(VertxOptions options) {
    options.setEventLoopPoolSize(
        Math.min(options.getEventLoopPoolSize(), Runtime.getRuntime().availableProcessors()));
  }
}
