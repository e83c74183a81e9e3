import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Locale;
import java.util.Queue;
import java.util.Random;

/**
 * Reads skewed products on a Poisson schedule, however slowly the answers come, and counts each
 * latency from when its request was due. It spins rather than sleeps, because a timer's error is
 * larger than the latencies at stake, and k6 cannot send this many requests from one core.
 *
 * <p>Arguments: loopback port, requests a second, seconds, products. Prints as workloads.lua does.
 */
public final class OpenLoop {
  private static final int CONNECTIONS = 64;
  private static final long SECOND = 1_000_000_000L;
  private static final long PATIENCE = 10 * SECOND;

  public static void main(String[] args) throws IOException {
    int rate = Integer.parseInt(args[1]);
    int seconds = Integer.parseInt(args[2]);
    // The first second warms this program up, and is left out.
    long[] all = run(Integer.parseInt(args[0]), rate, seconds + 1, Integer.parseInt(args[3]));
    long[] good = Arrays.stream(all).skip(rate).filter(latency -> latency > 0).sorted().toArray();
    System.out.printf(
        Locale.ROOT,
        "%.1f %.3f %.3f %d%n",
        (double) good.length / seconds,
        good[good.length / 2] / 1e6,
        good[(int) (good.length * 0.99)] / 1e6,
        rate * seconds - good.length);
  }

  /** Returns each request's latency in nanoseconds, or 0 if it got no 200. */
  private static long[] run(int port, int rate, int seconds, int products) throws IOException {
    Random random = new Random();
    long[] due = new long[rate * seconds];
    for (int i = 1; i < due.length; i++) {
      due[i] = due[i - 1] + (long) (random.nextExponential() * SECOND / rate);
    }
    long[] latencies = new long[due.length];
    try (Selector selector = Selector.open()) {
      Queue<Connection> idle = new ArrayDeque<>();
      for (int i = 0; i < CONNECTIONS; i++) {
        idle.add(new Connection(port, selector));
      }
      long start = System.nanoTime();
      int sent = 0;
      while ((sent < due.length || idle.size() < CONNECTIONS)
          && System.nanoTime() - start < seconds * SECOND + PATIENCE) {
        if (sent < due.length && !idle.isEmpty() && System.nanoTime() - start >= due[sent]) {
          idle.remove().send(sent++, (int) Math.pow(products + 1, random.nextDouble()));
        }
        selector.selectNow();
        for (SelectionKey key : selector.selectedKeys()) {
          Connection connection = (Connection) key.attachment();
          int status = connection.receive();
          if (status == 200) {
            latencies[connection.request] = System.nanoTime() - start - due[connection.request];
          }
          if (status != 0) {
            idle.add(connection);
          }
        }
        selector.selectedKeys().clear();
      }
    }
    return latencies;
  }

  private static final class Connection {
    private final SocketChannel channel;
    private final ByteBuffer answer = ByteBuffer.allocate(4_096);
    private int request;

    Connection(int port, Selector selector) throws IOException {
      channel = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
      channel.register(selector, SelectionKey.OP_READ, this);
    }

    void send(int number, int product) throws IOException {
      request = number;
      answer.clear();
      String text = "GET /v1/products/load-" + product + " HTTP/1.1\r\nHost: localhost\r\n\r\n";
      channel.write(ByteBuffer.wrap(text.getBytes(ISO_8859_1)));
    }

    /** Returns the status once the answer is whole, else 0. Every body is one flat JSON object. */
    int receive() throws IOException {
      if (channel.read(answer) < 0) {
        throw new IOException("The server closed a connection");
      }
      boolean whole = answer.position() > 0 && answer.get(answer.position() - 1) == '}';
      return whole ? Integer.parseInt(new String(answer.array(), 9, 3, ISO_8859_1)) : 0;
    }
  }
}
