package dev.levee.stack;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A certificate authority that lasts for one test. */
public final class Authority {
  /** Three PEM files. */
  public record Identity(String certificate, String key, String issuer) {}

  private final Path folder = Machine.folder("authority");
  private final Identity own = create("authority");

  /** The PEM file that a client trusts. */
  public String certificate() {
    return own.certificate();
  }

  /** A server's identity, good for this DNS name alone. */
  public Identity issue(String host) {
    return create(
        host,
        "-CA",
        own.certificate(),
        "-CAkey",
        own.key(),
        "-addext",
        "subjectAltName=DNS:" + host,
        "-addext",
        "basicConstraints=CA:FALSE");
  }

  private Identity create(String name, String... options) {
    Identity identity =
        new Identity(file(name + ".pem"), file(name + ".key"), file("authority.pem"));
    List<String> command =
        new ArrayList<>(List.of(Machine.tool("openssl"), "req", "-x509", "-newkey", "rsa:2048"));
    command.addAll(List.of("-noenc", "-days", "2", "-subj", "/CN=" + name));
    command.addAll(List.of("-keyout", identity.key(), "-out", identity.certificate()));
    command.addAll(List.of(options));
    Machine.run(command.toArray(String[]::new));
    return identity;
  }

  private String file(String name) {
    return folder.resolve(name).toString();
  }
}
