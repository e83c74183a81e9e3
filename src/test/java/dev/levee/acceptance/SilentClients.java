package dev.levee.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.awaitility.Awaitility.await;

import dev.levee.stack.Unchecked;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Connections to a pod that send what they are given, and read nothing. */
final class SilentClients implements AutoCloseable {
  private static final int HEADERS = 1;
  private static final int SETTINGS = 4;
  private static final int PING = 6;
  private static final int ENDS_STREAM = 1;
  private static final int ENDS_HEADERS = 4;

  static final String HTTP2_PREFACE =
      "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(SETTINGS, 0, 0, "");
  static final String HTTP2_PING = frame(PING, 0, 0, "12345678");

  private final List<Socket> sockets = new ArrayList<>();

  /** GETs on the streams from 3 on, since an upgrade takes the first. */
  static String http2Gets(String path, int count) {
    return http2Heads("GET", path, count, ENDS_STREAM | ENDS_HEADERS);
  }

  /** Requests whose bodies never come. */
  static String http2Posts(String path, int count) {
    return http2Heads("POST", path, count, ENDS_HEADERS);
  }

  /** The pod may hang up before all of the text is sent. */
  Socket open(int port, String text) {
    Socket socket = new Socket();
    sockets.add(socket);
    Unchecked.run(
        () -> {
          socket.setReceiveBufferSize(4096);
          socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 10_000);
        });
    trySend(socket, text);
    return socket;
  }

  Socket first() {
    return sockets.get(0);
  }

  /** Finds out by sending something harmless, since reading would end the silence. */
  static void awaitHangUp(Socket socket, String harmless) {
    await("the pod to hang up").until(() -> !trySend(socket, harmless));
  }

  @Override
  public void close() {
    sockets.forEach(socket -> Unchecked.run(socket::close));
    sockets.clear();
  }

  static boolean trySend(Socket socket, String text) {
    try {
      socket.getOutputStream().write(text.getBytes(ISO_8859_1));
      return true;
    } catch (IOException hungUp) {
      return false;
    }
  }

  private static String http2Heads(String method, String path, int count, int flags) {
    String head =
        field(":method", method)
            + field(":scheme", "http")
            + field(":authority", "localhost")
            + field(":path", path);
    StringBuilder frames = new StringBuilder();
    for (int i = 0; i < count; i++) {
      frames.append(frame(HEADERS, flags, 3 + 2 * i, head));
    }
    return frames.toString();
  }

  /** A literal of HPACK, for a name and a value of under 127 bytes. */
  private static String field(String name, String value) {
    return "\0" + (char) name.length() + name + (char) value.length() + value;
  }

  private static String frame(int type, int flags, int stream, String payload) {
    ByteBuffer head =
        ByteBuffer.allocate(9)
            .putInt(payload.length() << 8 | type)
            .put((byte) flags)
            .putInt(stream);
    return new String(head.array(), ISO_8859_1) + payload;
  }
}
