package dev.levee.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** What the tests borrow from the machine: programs, ports and folders. */
public final class Machine {
  public static final String LOOPBACK = "127.0.0.1";

  private static final Path TOOLS = Path.of(run("scripts/tools").strip());
  private static final Path SCRATCH = Unchecked.get(() -> Files.createTempDirectory("levee-"));
  private static final Path LOGS =
      Path.of(
          System.getProperty("levee.logs", "target/stack-logs"),
          "" + ProcessHandle.current().pid());
  private static final Set<Integer> PORTS = ConcurrentHashMap.newKeySet();
  private static final AtomicInteger NAMES = new AtomicInteger();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(Machine::cleanUp));
  }

  private Machine() {}

  /** The path of a program that {@code scripts/tools} installs. */
  public static String tool(String name) {
    return TOOLS.resolve(name).toString();
  }

  /**
   * Below the ephemeral range, so that no outgoing connection takes it while its server is down.
   */
  public static int freePort() {
    for (int attempt = 0; attempt < 1000; attempt++) {
      int port = ThreadLocalRandom.current().nextInt(10_000, 32_000);
      if (PORTS.add(port) && isFree(port)) {
        return port;
      }
    }
    throw new IllegalStateException("No free port between 10000 and 32000");
  }

  /** A new folder, deleted when the JVM ends. */
  public static Path folder(String purpose) {
    return Unchecked.get(() -> Files.createDirectory(SCRATCH.resolve(uniqueName(purpose))));
  }

  /** Runs a short command to its end and returns its standard output. */
  public static String run(String... command) {
    return Unchecked.get(
        () -> {
          Path errors = Files.createTempFile("levee-", ".err");
          try {
            Process process = new ProcessBuilder(command).redirectError(errors.toFile()).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.waitFor() != 0) {
              throw new IOException(command[0] + " failed: " + Files.readString(errors) + output);
            }
            return output;
          } finally {
            Files.delete(errors);
          }
        });
  }

  static Path logFile(String purpose) {
    return Unchecked.get(() -> Files.createDirectories(LOGS).resolve(uniqueName(purpose) + ".log"));
  }

  static String uniqueName(String purpose) {
    return purpose + "_" + NAMES.incrementAndGet();
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getByName(LOOPBACK))) {
      return socket.isBound();
    } catch (IOException taken) {
      return false;
    }
  }

  private static void cleanUp() {
    Child.killAll();
    Unchecked.run(
        () -> {
          try (Stream<Path> files = Files.walk(SCRATCH)) {
            files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
          }
        });
  }
}
