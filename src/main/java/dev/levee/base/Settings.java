package dev.levee.base;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import io.quarkus.runtime.configuration.DurationConverter;
import io.quarkus.runtime.configuration.MemorySizeConverter;
import io.smallrye.config.Expressions;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/**
 * The LEVEE_ variables, checked once. A wrong one stops the start with a line that says what is
 * right.
 */
@Singleton
public final class Settings {
  /** How Redis is deployed. */
  public enum RedisMode {
    STANDALONE,
    SENTINEL,
    CLUSTER
  }

  /** The writer endpoint. */
  public record Mysql(
      String host,
      int port,
      String database,
      String user,
      String password,
      boolean tls,
      Optional<String> ca) {
    @Override
    public String toString() {
      return HostAndPort.fromParts(host, port) + "/" + database;
    }
  }

  private static final Duration SHORTEST = Duration.ofSeconds(2);
  private static final Duration LONGEST = Duration.ofDays(30);

  public final Mysql mysql;
  public final List<ServerUrl> redisUrls;
  public final RedisMode redisMode;
  public final String redisMaster;
  public final Optional<String> redisCa;
  public final String keyLocation;
  public final Duration jwksRetention;
  public final String userClaim;
  public final Duration cacheTtl;
  public final long cacheBytes;
  public final Duration auditInterval;
  public final Duration dealsSlot;
  public final int dealsPerSlot;

  /** Empty to keep everything. */
  public final Optional<Duration> retention;

  private final Config config;
  private final Function<String, Error> refusal;

  @Inject
  Settings(Config config) {
    this(config, Fatal::stop);
  }

  Settings(Config config, Function<String, Error> refusal) {
    this.refusal = refusal;
    this.config = config;
    mysql = mysql();
    redisUrls =
        read(
            "LEVEE_REDIS_URL",
            null,
            "redis://host:6379 or rediss://user:password@host, or a comma-separated list of them",
            text ->
                Splitter.on(',')
                    .trimResults()
                    .splitToStream(text)
                    .map(url -> ServerUrl.parse(url, "rediss?", 6379))
                    .toList());
    redisMode =
        read(
            "LEVEE_REDIS_MODE",
            "standalone",
            "standalone, sentinel or cluster; a list of URLs needs one of the last two",
            text ->
                valid(
                    RedisMode.valueOf(text.toUpperCase(Locale.ROOT)),
                    mode -> mode != RedisMode.STANDALONE || redisUrls.size() == 1));
    redisMaster =
        read(
            "LEVEE_REDIS_MASTER",
            redisMode == RedisMode.SENTINEL ? null : "",
            "the name that Sentinel knows the master by",
            text -> text);
    redisCa = certificates("LEVEE_REDIS_CA");
    keyLocation =
        read(
            "MP_JWT_VERIFY_PUBLICKEY_LOCATION",
            null,
            "the PEM file or JWKS URL of the key that signs tokens",
            text -> text);
    read("MP_JWT_VERIFY_ISSUER", null, "the issuer that tokens name", text -> text);
    read(
        "MP_JWT_VERIFY_AUDIENCES",
        null,
        "the audience that tokens name, or unset it for levee",
        text -> text);
    jwksRetention =
        read(
            "LEVEE_JWKS_RETENTION",
            "24h",
            "a duration from 2s to 30d, such as 24h",
            Settings::period);
    userClaim = read("LEVEE_USER_CLAIM", "sub", "a claim's name", text -> text);
    cacheTtl =
        read("LEVEE_CACHE_TTL", "1h", "a duration from 2s to 30d, such as 1h", Settings::period);
    dealsSlot =
        read(
            "LEVEE_DEALS_SLOT",
            "2h",
            "whole seconds from 2s to 30d, such as 2h",
            text -> valid(period(text), slot -> slot.toNanosPart() == 0));
    dealsPerSlot =
        read(
            "LEVEE_DEALS_PER_SLOT",
            "100",
            "a number from 1 to 10000",
            text -> valid(Integer.parseInt(text), count -> count >= 1 && count <= 10_000));
    retention = retention();
    auditInterval =
        read(
            "LEVEE_AUDIT_INTERVAL",
            "1s",
            "a duration such as 1s, or 0 for no sampling",
            text ->
                valid(DurationConverter.parseDuration(text), interval -> !interval.isNegative()));
    checkWhatQuarkusReads();
    long heap = Runtime.getRuntime().maxMemory();
    cacheBytes =
        read(
            "LEVEE_CACHE_MEMORY",
            Long.toString(heap / 4),
            "a size such as 64M, at most half of the heap of " + (heap >> 20) + "M",
            text ->
                valid(
                    new MemorySizeConverter().convert(text).asLongValue(),
                    bytes -> bytes > 0 && bytes <= heap / 2));
  }

  /** It would take a mistake in these for "off". */
  private void checkWhatQuarkusReads() {
    read("LEVEE_SWAGGER_UI", "false", "true or false", Settings::flag);
    read(
        "LEVEE_CORS_ORIGINS",
        "*",
        "origins such as https://shop.example, with no path and with commas between",
        text ->
            valid(
                Splitter.on(',').trimResults().splitToList(text),
                origins ->
                    origins.stream()
                        .allMatch(origin -> origin.matches("\\*|/.+/|[a-z-]+://[^/]+"))));
  }

  private Optional<Duration> retention() {
    // Longer than any slot, and than a late payment may take.
    return read(
        "LEVEE_RETENTION",
        "forever",
        "forever, or a duration from 31d to 36500d, such as 400d",
        text ->
            text.equalsIgnoreCase("forever")
                ? Optional.empty()
                : Optional.of(
                    valid(
                        DurationConverter.parseDuration(text),
                        time -> time.toDays() > LONGEST.toDays() && time.toDays() <= 36_500)));
  }

  private Mysql mysql() {
    ServerUrl url =
        read(
            "LEVEE_MYSQL_URL",
            null,
            "mysql://host:3306/database, with no credentials or options",
            text ->
                valid(
                    ServerUrl.parse(text, "mysql", 3306),
                    parsed -> parsed.path().matches("/[\\w$-]+") && !text.matches(".*[@?].*")));
    Optional<String> ca = certificates("LEVEE_MYSQL_CA");
    boolean tls =
        read("LEVEE_MYSQL_TLS", Boolean.toString(ca.isPresent()), "true or false", Settings::flag);
    return new Mysql(
        url.host(),
        url.port(),
        url.path().substring(1),
        read("LEVEE_MYSQL_USER", null, "the name of Levee's MySQL account", text -> text),
        read("LEVEE_MYSQL_PASSWORD", "", "the account's password", text -> text),
        tls,
        ca);
  }

  private Optional<String> certificates(String variable) {
    return read(
        variable,
        "",
        "the path of a readable PEM file of certificates",
        text ->
            text.isEmpty()
                ? Optional.empty()
                : Optional.of(valid(text, Settings::holdsCertificates)));
  }

  private <T> T read(
      String variable, @Nullable String fallback, String expected, Function<String, T> parse) {
    // The raw value: a password may hold what looks like an expression.
    String given =
        Expressions.withoutExpansion(
            () ->
                config
                    .getConfigValue(variable.toLowerCase(Locale.ROOT).replace('_', '.'))
                    .getValue());
    String text = given == null || given.isEmpty() ? fallback : given;
    if (text == null) {
      throw refusal.apply(variable + " is not set. Set it to " + expected + ".");
    }
    try {
      return parse.apply(text);
    } catch (IllegalArgumentException wrong) {
      // The value stays out of the log, since a URL may hold a password.
      throw refusal.apply(variable + " is not valid. Set it to " + expected + ".");
    }
  }

  private static boolean flag(String text) {
    return Boolean.parseBoolean(valid(text, flag -> flag.matches("(?i)true|false")));
  }

  private static boolean holdsCertificates(String path) {
    try {
      return Files.readString(Path.of(path)).contains("-----BEGIN CERTIFICATE-----");
    } catch (IOException unreadable) {
      return false;
    }
  }

  private static Duration period(String text) {
    return valid(
        DurationConverter.parseDuration(text),
        period -> period.compareTo(SHORTEST) >= 0 && period.compareTo(LONGEST) <= 0);
  }

  private static <T> T valid(T value, Predicate<T> rule) {
    if (!rule.test(value)) {
      throw new IllegalArgumentException();
    }
    return value;
  }
}
