package dev.levee.base;

import com.google.common.base.Preconditions;
import com.google.common.net.HostAndPort;
import java.net.URI;
import java.util.Objects;

/**
 * The URL of MySQL or of a Redis server. {@link URI} finds no host in one whose name has an
 * underscore, as those of containers often do.
 *
 * @param credentials still percent-encoded, or empty
 * @param path empty, or with its slash
 */
public record ServerUrl(String scheme, String credentials, String host, int port, String path) {
  /** Throws {@link IllegalArgumentException}, whose message may hold the password. */
  static ServerUrl parse(String text, String schemes, int defaultPort) {
    URI url = URI.create(text);
    String authority = Objects.toString(url.getRawAuthority(), "");
    int at = authority.lastIndexOf('@');
    HostAndPort server =
        HostAndPort.fromString(authority.substring(at + 1)).requireBracketsForIPv6();
    Preconditions.checkArgument(
        String.valueOf(url.getScheme()).matches(schemes)
            && server.getHost().matches("[\\w.:-]+")
            // Otherwise a password with a bare slash would pass for a host and a path.
            && text.lastIndexOf('@') < text.indexOf("//") + 2 + authority.length());
    return new ServerUrl(
        url.getScheme(),
        authority.substring(0, Math.max(at, 0)),
        server.getHost(),
        server.getPortOrDefault(defaultPort),
        url.getRawPath());
  }

  public ServerUrl at(String otherHost, int otherPort) {
    return new ServerUrl(scheme, credentials, otherHost, otherPort, path);
  }

  public ServerUrl withoutPath() {
    return new ServerUrl(scheme, credentials, host, port, "");
  }

  /** Host and port alone, so it is safe to log. */
  @Override
  public String toString() {
    return HostAndPort.fromParts(host, port).toString();
  }
}
