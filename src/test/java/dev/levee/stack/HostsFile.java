package dev.levee.stack;

import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;

/**
 * The name server of a pod on the JVM: a file that is read for every look-up. To stall it, the file
 * becomes a named pipe that nobody writes to.
 */
public final class HostsFile {
  private final Path folder = Machine.folder("hosts");
  private final Path file = folder.resolve("hosts");
  private RandomAccessFile pipe;

  public Map<String, String> settings() {
    Path uncached = folder.resolve("java.security");
    Unchecked.run(
        () ->
            Files.writeString(
                uncached, "networkaddress.cache.ttl=0\nnetworkaddress.cache.negative.ttl=0\n"));
    return Map.of(
        "JAVA_TOOL_OPTIONS",
        "-Djdk.net.hosts.file=" + file + " -Djava.security.properties=" + uncached);
  }

  /** Gives these names the loopback address, and ends a stall. */
  public void answer(String... names) {
    Path next = folder.resolve("next");
    Unchecked.run(
        () -> {
          Files.writeString(next, Machine.LOOPBACK + " " + String.join(" ", names) + "\n");
          Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
          if (pipe != null) {
            pipe.close();
            pipe = null;
          }
        });
  }

  public void stall() {
    Path next = folder.resolve("next");
    Machine.run("mkfifo", next.toString());
    Unchecked.run(
        () -> {
          pipe = new RandomAccessFile(next.toFile(), "rw");
          Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
        });
  }
}
