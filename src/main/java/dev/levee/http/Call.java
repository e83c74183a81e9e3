package dev.levee.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.impl.URIDecoder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One request, as an endpoint sees it. */
public final class Call {
  private static final Pattern STALE_IF_ERROR =
      Pattern.compile("(?i)(?:^|[,\\s])stale-if-error=\"?(\\d+)");
  private static final Splitter SEGMENTS = Splitter.on('/');
  private static final int MOST_PARAMETERS = 10_000;
  private static final String CACHE_BUSTER = "_";
  private static final byte[] EMPTY = {};

  private final HttpServerRequest request;
  private final List<String> segments;
  private @Nullable Map<String, List<String>> parameters;
  private Caller caller = Caller.NOBODY;
  private byte[] body = EMPTY;

  /** Reads the path as it was sent: the router would take {@code a;b} for {@code a}. */
  Call(HttpServerRequest request) {
    this.request = request;
    segments = SEGMENTS.splitToList(request.path());
  }

  HttpServerRequest request() {
    return request;
  }

  /** Still encoded. The first is the empty one before the leading slash. */
  List<String> segments() {
    return segments;
  }

  /** Refuses any other parameter: a misspelt filter or a {@code dryRun} must not be ignored. */
  Call takingOnly(Set<String> known) {
    if (request.uri().indexOf('?') >= 0) {
      for (String name : query().keySet()) {
        if (!known.contains(name) && !name.equals(CACHE_BUSTER)) {
          throw Problem.invalid(name, "is not a parameter of this endpoint");
        }
      }
    }
    return this;
  }

  void admit(Caller admitted) {
    caller = admitted;
  }

  void receive(byte[] bytes) {
    body = bytes;
  }

  public Caller caller() {
    return caller;
  }

  public String path() {
    return request.path();
  }

  /** The decoded segment of the path, where {@code v1} is the first. */
  public String segment(int place) {
    return URIDecoder.decodeURIComponent(segments.get(place), false);
  }

  public String id(int place) {
    return Ids.check("id", segment(place));
  }

  public List<String> parameters(String name) {
    return query().getOrDefault(name, List.of());
  }

  public @Nullable String parameter(String name) {
    List<String> values = parameters(name);
    if (values.size() > 1) {
      throw Problem.invalid(name, "must be given only once");
    }
    return values.isEmpty() ? null : values.get(0);
  }

  public int number(String name, int fallback, int most) {
    String text = parameter(name);
    if (text == null) {
      return fallback;
    }
    if (!text.matches("-?\\d+")) {
      throw Problem.malformed(name + " must be a whole number.").at(name);
    }
    Integer number = Ints.tryParse(text);
    if (number == null || number < 1 || number > most) {
      throw Problem.invalid(name, "must be from 1 to " + most);
    }
    return number;
  }

  public @Nullable String header(String name) {
    return request.getHeader(name);
  }

  public Conditions conditions() {
    return Conditions.of(request);
  }

  /** The age in seconds up to which the client takes a stale copy in place of an error. */
  public long oldestStale() {
    if (!request.headers().contains(HttpHeaders.CACHE_CONTROL)) {
      return Long.MAX_VALUE;
    }
    Matcher limit =
        STALE_IF_ERROR.matcher(
            String.join(",", request.headers().getAll(HttpHeaders.CACHE_CONTROL)));
    return limit.find()
        ? Objects.requireNonNullElse(Longs.tryParse(limit.group(1)), Long.MAX_VALUE)
        : Long.MAX_VALUE;
  }

  public int bodySize() {
    return body.length;
  }

  public JsonNode json() {
    MediaTypes.requireJson(request);
    JsonNode document = Json.parse(body);
    if (document.isMissingNode()) {
      throw Problem.malformed("The body is empty.");
    }
    return document;
  }

  private Map<String, List<String>> query() {
    if (parameters == null) {
      parameters =
          new QueryStringDecoder(request.uri(), UTF_8, true, MOST_PARAMETERS, true).parameters();
    }
    return parameters;
  }
}
