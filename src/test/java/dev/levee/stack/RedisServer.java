package dev.levee.stack;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** One Redis process: a plain server, a replica, a cluster node or a sentinel. */
public final class RedisServer extends Child {
  private final Path folder = Machine.folder("redis");
  private final Path configuration = folder.resolve("redis.conf");
  private final int port = Machine.freePort();
  private final String program;
  private final List<String> login = new ArrayList<>();

  /** Starts a server with further lines of configuration. It saves only when told to. */
  public RedisServer(String... lines) {
    this("redis-server", List.of(lines));
  }

  RedisServer(String program, List<String> lines) {
    super(program);
    this.program = program;
    List<String> all =
        new ArrayList<>(List.of("port " + port, "bind " + Machine.LOOPBACK, "dir " + folder));
    if (program.equals("redis-server")) {
      all.addAll(List.of("save \"\"", "maxmemory 256mb", "maxmemory-policy allkeys-lru"));
    }
    all.addAll(lines);
    lines.stream()
        .filter(line -> line.startsWith("requirepass "))
        .forEach(line -> login.addAll(List.of("--no-auth-warning", "-a", line.split(" ")[1])));
    Unchecked.run(() -> Files.write(configuration, all));
    start();
  }

  public int port() {
    return port;
  }

  /** The settings of a pod that reaches a plain server at a port: its own, or a proxy's. */
  public static Map<String, String> settings(int port) {
    return Map.of("LEVEE_REDIS_URL", "redis://" + Machine.LOOPBACK + ":" + port);
  }

  static String urls(List<RedisServer> servers, String password) {
    return servers.stream()
        .map(server -> "redis://:%s@%s:%d".formatted(password, Machine.LOOPBACK, server.port()))
        .collect(Collectors.joining(","));
  }

  /** Runs one command through {@code redis-cli}; an array comes back as one line an element. */
  public String call(String... words) {
    List<String> command =
        new ArrayList<>(
            List.of(Machine.tool("redis-cli"), "-t", "5", "-h", Machine.LOOPBACK, "-p", "" + port));
    command.addAll(login);
    command.addAll(List.of(words));
    return Machine.run(command.toArray(String[]::new)).strip();
  }

  public List<String> keys(String pattern) {
    return call("KEYS", pattern).lines().toList();
  }

  @Override
  ProcessBuilder command() {
    return new ProcessBuilder(Machine.tool(program), configuration.toString());
  }

  @Override
  boolean answers() {
    return call("PING").equals("PONG");
  }
}
