package dev.levee.timing;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.levee.stack.Reply;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that fail on purpose, for {@code scripts/check-reruns}. Each notes its runs in a file. */
@EnabledIfSystemProperty(named = "levee.runs", matches = ".+")
class RerunSamples {
  private static final Duration BRIEFLY = Duration.ofMillis(200);

  private int run;
  private int soldAfterwards = 10;

  @BeforeEach
  void noteTheRun(TestInfo test) throws IOException {
    Path runs = Path.of(System.getProperty("levee.runs"));
    String name = test.getTestMethod().orElseThrow().getName();
    Files.writeString(runs, name + "\n", APPEND);
    run = Collections.frequency(Files.readAllLines(runs), name);
  }

  @AfterEach
  void tenAreSold() {
    assertThat(soldAfterwards).isEqualTo(10);
  }

  @Test
  void punctual() {
    reply(200).expect(200);
  }

  @Timing
  @ParameterizedTest
  @ValueSource(ints = 1)
  void lateOnce(int lateRuns) {
    Deadline.expect(() -> assertThat(run).isGreaterThan(lateRuns));
  }

  @Test
  @Timing
  void lateTwice() {
    Deadline.await(BRIEFLY, () -> run > 2);
  }

  @Test
  @Timing
  void lateInALoad() {
    CompletableFuture.runAsync(() -> reply(run == 1 ? 503 : 200).expect(200)).join();
  }

  @Test
  @Timing
  void alwaysLate() {
    reply(503).expect(200);
  }

  @Test
  void faultyWithoutATag() {
    reply(503).expect(200);
  }

  @Test
  @Timing
  void faultyValue() {
    assertThat(11).isEqualTo(10);
  }

  @Test
  @Timing
  void faultyStatus() {
    reply(201).expect(409);
  }

  @Test
  @Timing
  void faultyInAnAwait() {
    Awaitility.await().atMost(BRIEFLY).untilAsserted(() -> assertThat(11).isEqualTo(10));
  }

  @Test
  @Timing
  void faultyInADeadlinesCondition() {
    Deadline.await(Duration.ofSeconds(20), () -> reply(201).expect(409).succeeded());
  }

  @Test
  @Timing
  void faultyInTheBackground() throws Exception {
    try (AutoCloseable writer = () -> reply(201).expect(409)) {
      reply(503).expect(200);
    }
  }

  @Test
  @Timing
  void faultyInTheTearDown() {
    soldAfterwards = 11;
    reply(503).expect(200);
  }

  @Test
  @Timing
  void crashing() {
    Runtime.getRuntime().halt(1);
  }

  private static Reply reply(int status) {
    return new Reply(status, MultiMap.caseInsensitiveMultiMap(), Buffer.buffer(), 0, 0);
  }
}
