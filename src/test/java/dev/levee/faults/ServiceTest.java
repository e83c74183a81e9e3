package dev.levee.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.levee.faults.Finding.Rule;
import dev.levee.faults.Service.Exchange;
import dev.levee.faults.Service.Request;
import dev.levee.stack.Reply;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServiceTest {
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          FULL,        READ,       200, Cache-Status, detail=local, 5,
          FULL,        READ,       200, Cache-Status, detail=local, 2001, AVAILABLE
          FULL,        READ,       200, Cache-Status, detail=stale, 5,    AVAILABLE
          FULL,        WRITE,      503, Retry-After,  1,            5,    AVAILABLE
          READS,       WRITE,      503, Retry-After,  1,            5,
          READS,       READ,       503, Retry-After,  1,            5,    AVAILABLE
          KNOWN_READS, KNOWN_READ, 200, Cache-Status, detail=stale, 5,
          KNOWN_READS, KNOWN_READ, 503, Retry-After,  1,            5,    AVAILABLE
          KNOWN_READS, READ,       503, Retry-After,  1,            2001, AVAILABLE
          KNOWN_READS, READ,       503, Age,          1,            5,    WELL_FORMED
          REFUSALS,    KNOWN_READ, 503, Retry-After,  1,            5,
          REFUSALS,    READINESS,  503, Age,          1,            5,    AVAILABLE
          REFUSALS,    READ,       0,   Age,          1,            5,    AVAILABLE
          NONE,        READ,       0,   Age,          1,            9000,
          NONE,        READ,       500, Age,          1,            5,    WELL_FORMED
          """)
  void judgesAReplyByWhatThePodOwes(
      Service owed,
      Request request,
      int status,
      String header,
      String value,
      long millis,
      Rule broken) {
    MultiMap headers = MultiMap.caseInsensitiveMultiMap().add(header, value);
    Reply reply = new Reply(status, headers, Buffer.buffer(), 0, millis * 1_000_000);
    Exchange exchange = new Exchange(0, request, "a request", reply, status == 200);

    assertThat(owed.judge(exchange).map(Finding::rule).orElse(null)).isEqualTo(broken);
  }
}
