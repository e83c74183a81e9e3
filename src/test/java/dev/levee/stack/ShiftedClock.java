package dev.levee.stack;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Map;

/** A pod's time of day, which a test can set wrong while it runs. It takes a C compiler. */
public final class ShiftedClock {
  private static final Path LIBRARY = compile();

  private final Path shift = Machine.folder("clock").resolve("shift");

  public ShiftedClock() {
    set(Duration.ZERO);
  }

  /** The settings of a pod that goes by this clock. */
  public Map<String, String> settings() {
    return Map.of("LD_PRELOAD", LIBRARY.toString(), "SHIFTED_CLOCK_FILE", shift.toString());
  }

  public void set(Duration ahead) {
    byte[] seconds =
        ByteBuffer.allocate(Long.BYTES)
            .order(ByteOrder.nativeOrder())
            .putLong(ahead.toSeconds())
            .array();
    // In place, since the pod has the file mapped.
    Unchecked.run(
        () -> Files.write(shift, seconds, StandardOpenOption.CREATE, StandardOpenOption.WRITE));
  }

  private static Path compile() {
    Path library = Machine.folder("library").resolve("shifted_clock.so");
    Machine.run(
        "cc",
        "-O2",
        "-shared",
        "-fPIC",
        "-o",
        library.toString(),
        "src/test/c/shifted_clock.c",
        "-ldl");
    return library;
  }
}
