package dev.levee.redis;

import dev.levee.base.Loop;
import dev.levee.base.ServerUrl;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Messages to all pods, which may be lost. A subscription can die in silence, so a pod listens for
 * its own echo and subscribes again when that stays away. Confined to the {@link Loop}.
 */
public final class Broadcast {
  private static final long SILENCE_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final String ECHO = "";

  private final Loop loop;
  private final Topology topology;
  private final String channel;
  private final Function<ServerUrl, Node> newNode;
  private Consumer<String> listener = ignored -> {};
  private @Nullable Node subscriber;
  private long lastHeard;
  private boolean listening;

  Broadcast(Loop loop, Topology topology, String channel, Function<ServerUrl, Node> newNode) {
    this.loop = loop;
    this.topology = topology;
    this.channel = channel;
    this.newNode = newNode;
  }

  public void listen(Consumer<String> listener) {
    this.listener = listener;
  }

  public void publish(String message) {
    topology
        .anyMaster()
        .ifPresent(
            master ->
                loop.background(
                    () ->
                        master
                            .send(Request.cmd(Command.PUBLISH).arg(channel).arg(message))
                            .replaceWithVoid()));
  }

  boolean isListening() {
    return listening;
  }

  void tend() {
    Node master = topology.anyMaster().orElse(null);
    if (subscriber != null) {
      boolean moved = master == null || !master.url().equals(subscriber.url());
      if (!moved
          && (subscriber.isUp() || !listening)
          && System.nanoTime() - lastHeard < SILENCE_NANOS) {
        publish(ECHO);
        return;
      }
      subscriber.close();
    }
    listening = false;
    subscriber = master == null ? null : subscribe(master.url());
  }

  private Node subscribe(ServerUrl url) {
    Node node = newNode.apply(url);
    lastHeard = System.nanoTime();
    node.onMessage(
        message -> {
          lastHeard = System.nanoTime();
          listening = true;
          if (message.get(0).toString().equals("message")
              && !message.get(2).toString().equals(ECHO)) {
            listener.accept(message.get(2).toString());
          }
        });
    loop.background(
        () -> node.tend().call(() -> node.send(Request.cmd(Command.SUBSCRIBE).arg(channel))));
    return node;
  }
}
