package dev.levee.stack;

import io.restassured.RestAssured;
import io.restassured.specification.RequestSpecification;
import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The packaged service. The system property {@code levee.app} names another jar or executable. */
public final class Pod extends Child {
  private static final String APP =
      System.getProperty("levee.app", "target/quarkus-app/quarkus-run.jar");

  private final int port = Machine.freePort();
  private final int managementPort = Machine.freePort();
  private final Http http = new Http(port);
  private final Http management = new Http(managementPort);
  private final Map<String, String> settings;
  private String app = APP;
  private int heapMegabytes = 256;

  /** A pod with these environment variables, not yet started. An empty value unsets one. */
  public Pod(Map<String, String> settings) {
    super("pod");
    this.settings = Map.copyOf(settings);
  }

  /** Runs the release of this commit instead. */
  public Pod ofRelease(String commit) {
    app = Machine.run("scripts/build-release", commit).strip();
    return this;
  }

  /** Gives it this heap from its next start on. */
  public Pod withHeap(int megabytes) {
    heapMegabytes = megabytes;
    return this;
  }

  public int port() {
    return port;
  }

  public int managementPort() {
    return managementPort;
  }

  public Http http() {
    return http;
  }

  public Http management() {
    return management;
  }

  /** REST Assured, aimed at this pod, without a token. */
  public RequestSpecification given() {
    return RestAssured.given().baseUri("http://" + Machine.LOOPBACK).port(port);
  }

  public RequestSpecification given(String token) {
    return given().header("Authorization", "Bearer " + token);
  }

  /** The body of {@code /v1/admin/status}. */
  public JsonObject status() {
    return http.get("/v1/admin/status").as(Tokens.ADMIN).send().expect(200).json();
  }

  @Override
  public void close() {
    super.close();
    http.close();
    management.close();
  }

  @Override
  ProcessBuilder command() {
    if (!Files.exists(Path.of(app))) {
      throw new IllegalStateException(app + " is missing: run mvn -DskipTests package");
    }
    String heap = "-Xmx" + heapMegabytes + "m";
    List<String> command = new ArrayList<>();
    if (app.endsWith(".jar")) {
      command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
      command.addAll(List.of(heap, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
      command.addAll(List.of("-XX:-UsePerfData", "-XX:+ExitOnOutOfMemoryError", "-jar", app));
    } else {
      command.addAll(List.of(app, heap));
    }
    ProcessBuilder builder = new ProcessBuilder(command);
    Map<String, String> environment = builder.environment();
    // The developer's own settings must never lead a test to their servers.
    environment.keySet().removeIf(name -> name.matches("(LEVEE|QUARKUS|MP_JWT|SMALLRYE)_.*"));
    environment.put("QUARKUS_HTTP_HOST", Machine.LOOPBACK);
    environment.put("QUARKUS_HTTP_PORT", "" + port);
    environment.put("QUARKUS_MANAGEMENT_HOST", Machine.LOOPBACK);
    environment.put("QUARKUS_MANAGEMENT_PORT", "" + managementPort);
    environment.putAll(settings);
    environment.values().removeIf(String::isEmpty);
    return builder;
  }

  @Override
  boolean answers() {
    return management.get("/q/health/ready").send().status() == 200;
  }
}
