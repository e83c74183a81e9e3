package dev.levee.faults;

import dev.levee.faults.Fault.Scene;
import dev.levee.faults.Fault.Trait;
import dev.levee.faults.Finding.Rule;
import dev.levee.faults.Service.Exchange;
import dev.levee.faults.Service.Request;
import dev.levee.faults.Traffic.Operation;
import dev.levee.stack.QueryLog;
import dev.levee.stack.Unchecked;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Runs one fault after another on a rig under mixed traffic, and checks each round's history. */
final class Rounds {
  private static final Duration LEAD_IN = Duration.ofMillis(200);
  private static final Duration CALM = Duration.ofMillis(600);
  private static final Pattern NEEDLESS_ID = Pattern.compile("(steady|ghost)\\d");
  private static final int EXAMPLES = 3;

  record Outcome(
      Fault fault,
      int requests,
      long refused,
      long stale,
      Duration recovery,
      List<Finding> findings) {
    List<Finding> findings(boolean safety) {
      return findings.stream().filter(finding -> finding.rule().safety == safety).toList();
    }

    @Override
    public String toString() {
      StringBuilder text =
          new StringBuilder(
              "%s: %d requests, %d refused, %d marked stale, full speed after %d ms"
                  .formatted(fault, requests, refused, stale, recovery.toMillis()));
      findings.stream()
          .collect(Collectors.groupingBy(Finding::rule))
          .forEach(
              (rule, broken) -> {
                text.append("\n  %d findings of %s, such as".formatted(broken.size(), rule));
                broken.stream()
                    .limit(EXAMPLES)
                    .forEach(finding -> text.append("\n    ").append(finding));
              });
      return text.toString();
    }
  }

  private final Rig rig;
  private final Random random;
  private final int perSecond;
  private final CatalogClients catalog;

  Rounds(Rig rig, long seed, int perSecond) {
    this.rig = rig;
    this.perSecond = perSecond;
    random = new Random(seed);
    catalog = new CatalogClients(rig, new Random(random.nextLong()));
  }

  /** A round without a fault. Pods that have just started are too slow to be held to deadlines. */
  Outcome warmUp() {
    return run(
        Fault.of("warm-up", Service.NONE, scene -> Unchecked.sleep(scene.length())),
        Duration.ofMillis(1500));
  }

  Outcome run(Fault fault, Duration length) {
    Scene scene = new Scene(rig, catalog, random.nextInt(Rig.PODS), length);
    Traffic traffic = new Traffic(rig);
    Buyers buyers = new Buyers(rig, traffic, new Random(random.nextLong()));
    boolean selling = !fault.traits().contains(Trait.LOSES_COMMITS);
    List<Operation> mix = new ArrayList<>(catalog.mix(traffic));
    mix.addAll(selling ? buyers.mix() : List.of());
    if (!fault.traits().contains(Trait.STOPS_PODS)) {
      mix.add(
          new Operation(
              1,
              pod ->
                  traffic.send(
                      pod,
                      Request.READINESS,
                      rig.pod(pod).management().get("/q/health/ready"),
                      200)));
    }
    List<Long> mismatchesBefore = auditMismatches();

    List<Finding> findings = new ArrayList<>();
    List<Exchange> exchanges;
    long began;
    long mended;
    long recovered;
    traffic.start(mix, perSecond, new Random(random.nextLong()));
    try {
      Unchecked.sleep(LEAD_IN);
      began = System.nanoTime();
      fault.action().accept(scene);
      mended = System.nanoTime();
      rig.awaitFullSpeed(Rig.RECOVERY)
          .ifPresent(lack -> findings.add(new Finding(Rule.RECOVERS, mended, lack)));
      recovered = System.nanoTime();
      checkLoad().ifPresent(findings::add);
    } finally {
      exchanges = traffic.stop();
    }

    for (Exchange exchange : exchanges) {
      boolean disturbed =
          exchange.reply().ended() >= began && exchange.reply().began() <= recovered;
      Service owed = exchange.pod() == scene.victim() ? fault.victim() : fault.other();
      (disturbed ? owed : Service.FULL).judge(exchange).ifPresent(findings::add);
    }
    findings.addAll(catalog.versions.check());
    findings.addAll(selling ? buyers.check() : List.of());
    List<Long> mismatches = auditMismatches();
    for (int pod = 0; pod < Rig.PODS; pod++) {
      if (mismatches.get(pod) > mismatchesBefore.get(pod)) {
        findings.add(
            new Finding(Rule.FRESH, began, "the auditor of pod " + pod + " found an old entry"));
      }
    }
    return new Outcome(
        fault,
        exchanges.size(),
        exchanges.stream().filter(exchange -> exchange.reply().status() == 503).count(),
        exchanges.stream().filter(exchange -> Service.isStale(exchange.reply())).count(),
        Duration.ofNanos(recovered - mended),
        findings);
  }

  /**
   * Right after recovery, unchanged and unknown ids cost one load for each product and pod at most.
   */
  private Optional<Finding> checkLoad() {
    long began = System.nanoTime();
    try (QueryLog log = rig.database().queryLog()) {
      Unchecked.sleep(CALM);
      long loaded = NEEDLESS_ID.matcher(String.join("\n", log.packets("loads"))).results().count();
      long ttls = 1 + (System.nanoTime() - began) / rig.ttl.toNanos();
      return loaded <= ttls * Rig.PODS * CatalogClients.STEADY
          ? Optional.empty()
          : Optional.of(
              new Finding(Rule.BOUNDED_LOAD, began, loaded + " loads of unchanged or unknown ids"));
    }
  }

  private List<Long> auditMismatches() {
    return rig.stack.pods().stream()
        .map(pod -> pod.status().getJsonObject("audit").getLong("mismatches"))
        .toList();
  }
}
