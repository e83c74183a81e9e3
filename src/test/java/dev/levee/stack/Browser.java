package dev.levee.stack;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.vertx.core.http.WebSocket;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.http.WebSocketConnectOptions;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.File;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** One tab of a headless Chromium, driven through its DevTools protocol. */
public final class Browser extends Child {
  private static final int PATIENCE_SECONDS = 60;
  private static final int LARGEST_MESSAGE = 1 << 24;

  private final Path program;
  private final int port = Machine.freePort();
  private final Http devTools = new Http(port);
  private final AtomicInteger ids = new AtomicInteger();
  private final Map<Integer, CompletableFuture<JsonObject>> calls = new ConcurrentHashMap<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final List<String> errors = new CopyOnWriteArrayList<>();
  private String tab;
  private WebSocket socket;

  private Browser(Path program) {
    super("chromium");
    this.program = program;
  }

  /** Skips the test where there is no Chromium. */
  public static Browser open() {
    Optional<Path> found =
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .flatMap(
                folder ->
                    Stream.of("chromium", "chromium-browser").map(name -> Path.of(folder, name)))
            .filter(Files::isExecutable)
            .findFirst();
    assumeTrue(found.isPresent(), "There is no chromium on the PATH");
    Browser browser = new Browser(found.get());
    browser.start();
    browser.attach();
    return browser;
  }

  /** Also forgets the requests and errors of the page before. */
  public void visit(String url) {
    call("Page.navigate", JsonObject.of("url", "about:blank"));
    requests.clear();
    errors.clear();
    call("Page.navigate", JsonObject.of("url", url));
  }

  /** The value of a JavaScript expression, as text. */
  public String evaluate(String expression) {
    return call("Runtime.evaluate", JsonObject.of("expression", "String(" + expression + ")"))
        .getJsonObject("result")
        .getString("value", "");
  }

  /** What a reader sees in the first element that the CSS selector finds. */
  public String text(String selector) {
    return evaluate("document.querySelector(`" + selector + "`)?.innerText ?? ''");
  }

  public List<String> requests() {
    return List.copyOf(requests);
  }

  /** Uncaught exceptions, failed loads and breaches of the page's security policy. */
  public List<String> errors() {
    return List.copyOf(errors);
  }

  @Override
  public void close() {
    // SIGKILL would leave its own children behind.
    stop();
    devTools.close();
  }

  @Override
  ProcessBuilder command() {
    List<String> command =
        new ArrayList<>(
            List.of(
                program.toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-first-run",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + Machine.LOOPBACK,
                "--window-size=1400,900",
                "--remote-debugging-port=" + port,
                "--user-data-dir=" + Machine.folder("chromium"),
                "about:blank"));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--no-sandbox");
    }
    return new ProcessBuilder(command);
  }

  @Override
  boolean answers() {
    for (Object target : new JsonArray(devTools.get("/json/list").send().body())) {
      if (((JsonObject) target).getString("type").equals("page")) {
        tab = URI.create(((JsonObject) target).getString("webSocketDebuggerUrl")).getPath();
      }
    }
    return tab != null;
  }

  private void attach() {
    WebSocketClientOptions options =
        new WebSocketClientOptions()
            .setMaxFrameSize(LARGEST_MESSAGE)
            .setMaxMessageSize(LARGEST_MESSAGE);
    socket =
        Http.VERTX
            .createWebSocketClient(options)
            .connect(
                new WebSocketConnectOptions()
                    .setHost(Machine.LOOPBACK)
                    .setPort(port)
                    .setURI(tab)
                    .setAllowOriginHeader(false))
            .toCompletionStage()
            .toCompletableFuture()
            .join();
    socket.textMessageHandler(text -> hear(new JsonObject(text)));
    Stream.of("Network", "Runtime", "Log").forEach(part -> call(part + ".enable", JsonObject.of()));
  }

  private JsonObject call(String method, JsonObject parameters) {
    int id = ids.incrementAndGet();
    CompletableFuture<JsonObject> answer = new CompletableFuture<>();
    calls.put(id, answer);
    socket.writeTextMessage(
        JsonObject.of("id", id, "method", method, "params", parameters).encode());
    return Unchecked.get(() -> answer.get(PATIENCE_SECONDS, TimeUnit.SECONDS));
  }

  private void hear(JsonObject message) {
    if (message.containsKey("id")) {
      calls
          .remove(message.getInteger("id"))
          .complete(message.getJsonObject("result", JsonObject.of("result", JsonObject.of())));
      return;
    }
    String method = message.getString("method");
    JsonObject event = message.getJsonObject("params");
    if (method.equals("Network.requestWillBeSent")) {
      requests.add(event.getJsonObject("request").getString("url"));
    } else if (method.equals("Runtime.exceptionThrown")
        || (method.equals("Log.entryAdded")
            && event.getJsonObject("entry").getString("level").equals("error"))) {
      errors.add(event.encode());
    }
  }
}
