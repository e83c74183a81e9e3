package dev.levee.stack;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetSocket;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** The network between a pod and a local server, made slow, silent or broken at will. */
public final class Proxy implements AutoCloseable {
  private final int port = Machine.freePort();
  private volatile int serverPort;
  private final NetClient client = Http.VERTX.createNetClient();
  private final NetServer listener = Http.VERTX.createNetServer().connectHandler(this::accept);
  private final Set<NetSocket> sockets = ConcurrentHashMap.newKeySet();

  private final Map<NetSocket, String> lastRequests = new ConcurrentHashMap<>();
  private volatile Delay delay = Delay.NONE;
  private volatile Gate gate;
  private volatile Promise<Void> silence;
  private volatile boolean refusing;

  public Proxy(int serverPort) {
    this.serverPort = serverPort;
    listener.listen(port, Machine.LOOPBACK).toCompletionStage().toCompletableFuture().join();
  }

  public int port() {
    return port;
  }

  /** Those that the pod has open. */
  public Set<Object> connections() {
    return Set.copyOf(sockets);
  }

  /**
   * New connections go to another server, and open ones stay where they are: an address has moved.
   */
  public void redirect(int newServerPort) {
    serverPort = newServerPort;
  }

  /** Closes the connections whose last request held the text. */
  public void cut(String text) {
    lastRequests.forEach(
        (socket, request) -> {
          if (request.contains(text)) {
            socket.close();
          }
        });
  }

  /** Every answer comes this much later. */
  public void delay(Duration time) {
    delay("", time);
  }

  /** Answers to requests that hold a text, such as {@code levee:loads}, come this much later. */
  public void delay(String text, Duration time) {
    delay = new Delay(text, time.toMillis());
  }

  /** The server runs each request that holds all the texts, but its answer waits at the gate. */
  public Gate hold(String... texts) {
    gate = new Gate(Set.of(texts));
    return gate;
  }

  /** Nothing passes, either way, and nothing is closed: a partition. It all arrives once mended. */
  public synchronized void silence() {
    if (silence == null) {
      silence = Promise.promise();
    }
  }

  /** Closes every open connection. New ones work. */
  public void cut() {
    sockets.forEach(NetSocket::close);
  }

  /** Closes every open connection, and each new one, until mended. */
  public void refuse() {
    refusing = true;
    cut();
  }

  /** Ends every delay, gate, silence and refusal. */
  public synchronized void mend() {
    refusing = false;
    delay = Delay.NONE;
    if (gate != null) {
      gate.release();
    }
    if (silence != null) {
      Promise<Void> ended = silence;
      silence = null;
      ended.complete();
    }
  }

  @Override
  public void close() {
    listener.close();
    client.close();
  }

  private void accept(NetSocket pod) {
    if (refusing) {
      pod.close();
      return;
    }
    pod.pause();
    client
        .connect(serverPort, Machine.LOOPBACK)
        .onSuccess(server -> new Link(pod, server).open())
        .onFailure(refused -> pod.close());
  }

  private record Delay(String text, long millis) {
    static final Delay NONE = new Delay("", 0);
  }

  /** Holds answers back, so that a test can act in the middle of a race. */
  public static final class Gate {
    private final Set<String> texts;
    private final CompletableFuture<Void> reached = new CompletableFuture<>();
    private final Promise<Void> released = Promise.promise();

    private Gate(Set<String> texts) {
      this.texts = texts;
    }

    /** Waits until the server has answered a request and the answer is held. */
    public void awaitAnswer() {
      Unchecked.run(() -> reached.get(10, TimeUnit.SECONDS));
    }

    public void release() {
      released.tryComplete();
    }
  }

  /** One direction of a connection. Its steps keep their order, whatever each waits for. */
  private final class Direction {
    private CompletableFuture<?> last = CompletableFuture.completedFuture(null);

    void then(Future<?> due, Runnable step) {
      Promise<Void> silent = silence;
      Future<?> passable = silent == null ? due : Future.all(due, silent.future());
      last = last.runAfterBoth(passable.toCompletionStage(), step);
    }
  }

  private final class Link {
    private final NetSocket pod;
    private final NetSocket server;
    private final Direction up = new Direction();
    private final Direction down = new Direction();
    private String request = "";

    Link(NetSocket pod, NetSocket server) {
      this.pod = pod;
      this.server = server;
    }

    void open() {
      sockets.add(pod);
      pod.handler(
          bytes -> {
            request = bytes.toString(ISO_8859_1);
            lastRequests.put(pod, request);
            up.then(Future.succeededFuture(), () -> server.write(bytes));
          });
      server.handler(bytes -> down.then(answerDue(), () -> pod.write(bytes)));
      pod.exceptionHandler(reset -> pod.close());
      server.exceptionHandler(reset -> server.close());
      pod.closeHandler(
          closed -> {
            sockets.remove(pod);
            lastRequests.remove(pod);
            up.then(Future.succeededFuture(), server::close);
          });
      server.closeHandler(closed -> down.then(Future.succeededFuture(), pod::close));
      pod.resume();
    }

    private Future<?> answerDue() {
      Gate held = gate;
      if (held != null
          && !held.released.future().isComplete()
          && held.texts.stream().allMatch(request::contains)) {
        held.reached.complete(null);
        return held.released.future();
      }
      Delay slow = delay;
      return slow.millis() > 0 && request.contains(slow.text())
          ? Http.VERTX.timer(slow.millis())
          : Future.succeededFuture();
    }
  }
}
