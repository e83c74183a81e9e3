package dev.levee.stack;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import java.util.concurrent.CompletableFuture;

/**
 * A fast client of one port. It never retries, and opens a connection for each request in flight.
 * Futures complete on its one event loop, where nothing may block.
 */
public final class Http implements AutoCloseable {
  static final Vertx VERTX =
      Vertx.vertx(
          new VertxOptions()
              .setEventLoopPoolSize(2)
              .setUseDaemonThread(true)
              .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));

  private static final Context LOOP = VERTX.getOrCreateContext();
  private static final int MAX_CONNECTIONS = 2000;
  private static final int PATIENCE_MILLIS = 120_000;

  private final HttpClient client;

  public Http(int port) {
    client =
        VERTX
            .httpClientBuilder()
            .with(new HttpClientOptions().setDefaultHost(Machine.LOOPBACK).setDefaultPort(port))
            .with(new PoolOptions().setHttp1MaxSize(MAX_CONNECTIONS))
            // A killed pod resets idle connections. Requests in flight learn of it by themselves.
            .withConnectHandler(connection -> connection.exceptionHandler(reset -> {}))
            .build();
  }

  /** The path is sent as given: escape it first. */
  public Call request(String method, String path) {
    return new Call(method, path);
  }

  public Call get(String path) {
    return request("GET", path);
  }

  public Call put(String path, Object json) {
    return request("PUT", path).body("application/json", json);
  }

  public Call post(String path, Object json) {
    return request("POST", path).body("application/json", json);
  }

  public Call post(String path) {
    return request("POST", path);
  }

  public Call delete(String path) {
    return request("DELETE", path);
  }

  @Override
  public void close() {
    client.close();
  }

  /** A request that is being put together. */
  public final class Call {
    private final RequestOptions options;
    private Buffer body;

    private Call(String method, String path) {
      options =
          new RequestOptions()
              .setMethod(HttpMethod.valueOf(method))
              .setURI(path)
              .setIdleTimeout(PATIENCE_MILLIS);
    }

    public Call as(String token) {
      return header("Authorization", "Bearer " + token);
    }

    public Call header(String name, String value) {
      options.putHeader(name, value);
      return this;
    }

    /** The content's {@code toString} is sent, so a {@code JsonObject} will do. */
    public Call body(String type, Object content) {
      body = Buffer.buffer(content.toString());
      return header("Content-Type", type);
    }

    @Override
    public String toString() {
      return options.getMethod() + " " + options.getURI();
    }

    public Reply send() {
      return start().join();
    }

    /** Never fails: see {@link Reply#NO_ANSWER}. Cancelling the future closes the connection. */
    public CompletableFuture<Reply> start() {
      CompletableFuture<Reply> reply = new CompletableFuture<>();
      long began = System.nanoTime();
      LOOP.runOnContext(
          unused ->
              Future.succeededFuture()
                  .compose(nothing -> client.request(options))
                  .compose(request -> exchange(request, reply, began))
                  .otherwise(failure -> noAnswer(failure, began))
                  .onSuccess(reply::complete));
      return reply;
    }

    private Future<Reply> exchange(
        HttpClientRequest request, CompletableFuture<Reply> reply, long began) {
      reply.exceptionally(
          cancelled -> {
            request.connection().close();
            return null;
          });
      return (body == null ? request.send() : request.send(body))
          .compose(
              head ->
                  head.body()
                      .map(
                          bytes ->
                              new Reply(
                                  head.statusCode(),
                                  head.headers(),
                                  bytes,
                                  began,
                                  System.nanoTime())));
    }
  }

  private static Reply noAnswer(Throwable failure, long began) {
    return new Reply(
        Reply.NO_ANSWER,
        MultiMap.caseInsensitiveMultiMap(),
        Buffer.buffer(failure.toString()),
        began,
        System.nanoTime());
  }
}
