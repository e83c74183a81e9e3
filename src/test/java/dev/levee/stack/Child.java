package dev.levee.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** A server process that a test can kill, freeze and start again on the same port and data. */
public abstract class Child implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(120);
  private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();

  private final Path log;
  private volatile Process process;

  Child(String name) {
    log = Machine.logFile(name);
  }

  abstract ProcessBuilder command();

  /** Whether it serves. An exception counts as "not yet". */
  abstract boolean answers() throws Exception;

  /** Starts the process, unless it runs already, without waiting for it. */
  public void launch() {
    if (!isAlive()) {
      ProcessBuilder command =
          command().redirectErrorStream(true).redirectOutput(Redirect.appendTo(log.toFile()));
      process = Unchecked.get(command::start);
      RUNNING.add(process);
      process.onExit().thenAccept(RUNNING::remove);
    }
  }

  /** Starts the process, unless it runs already, and waits until it serves. */
  public void start() {
    launch();
    awaitReady();
  }

  public void awaitReady() {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!isReady()) {
      if (!isAlive() || System.nanoTime() > deadline) {
        String output = log();
        throw new IllegalStateException(
            "Never became ready. "
                + log
                + " ends:\n"
                + output.substring(Math.max(0, output.length() - 4000)));
      }
      Unchecked.sleep(Duration.ofMillis(50));
    }
  }

  public boolean isReady() {
    try {
      return isAlive() && answers();
    } catch (Exception notYet) {
      return false;
    }
  }

  public boolean isAlive() {
    return process != null && process.isAlive();
  }

  public long pid() {
    return process.pid();
  }

  /** SIGKILL. */
  public void kill() {
    if (process != null) {
      process.destroyForcibly();
      awaitExit();
    }
  }

  /** SIGTERM; returns the exit status. */
  public int stop() {
    terminate();
    return awaitExit();
  }

  /** SIGTERM, without waiting. */
  public void terminate() {
    process.destroy();
  }

  /** Waits for the process to end, and returns its exit status. */
  public int awaitExit() {
    if (!Unchecked.get(() -> process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))) {
      throw new IllegalStateException("Still running: see " + log);
    }
    return process.exitValue();
  }

  /** SIGSTOP: its sockets stay open and nothing answers. */
  public void freeze() {
    signal("STOP");
  }

  public void thaw() {
    signal("CONT");
  }

  /** All that it has printed, over all its runs. */
  public String log() {
    return new String(Unchecked.get(() -> Files.readAllBytes(log)), UTF_8);
  }

  @Override
  public void close() {
    kill();
  }

  static void killAll() {
    RUNNING.forEach(process -> process.destroyForcibly().onExit().join());
  }

  private void signal(String name) {
    if (isAlive()) {
      Machine.run("sh", "-c", "kill -" + name + " " + pid());
    }
  }
}
