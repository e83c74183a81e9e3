package dev.levee.stack;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A certificate authority, and one server certificate from it that names {@code localhost} alone.
 */
public final class Authority {
  private final Path folder = Machine.folder("authority");

  public Authority() {
    issue("ca", "/CN=Levee test authority");
    issue(
        "server",
        "/CN=localhost",
        "-CA",
        certificate(),
        "-CAkey",
        file("ca.key"),
        "-addext",
        "subjectAltName=DNS:localhost",
        "-addext",
        "basicConstraints=CA:FALSE");
  }

  /** The PEM file that a client trusts. */
  public String certificate() {
    return file("ca.pem");
  }

  public String serverCertificate() {
    return file("server.pem");
  }

  public String serverKey() {
    return file("server.key");
  }

  private void issue(String name, String subject, String... options) {
    List<String> command =
        new ArrayList<>(List.of(Machine.tool("openssl"), "req", "-x509", "-newkey", "rsa:2048"));
    command.addAll(List.of("-noenc", "-days", "2", "-subj", subject));
    command.addAll(List.of("-keyout", file(name + ".key"), "-out", file(name + ".pem")));
    command.addAll(List.of(options));
    Machine.run(command.toArray(String[]::new));
  }

  private String file(String name) {
    return folder.resolve(name).toString();
  }
}
