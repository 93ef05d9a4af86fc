package lustreguard.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import lustreguard.simulation.VirtualLoop;
import lustreguard.time.Clock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Apart from the shape of a plain event, these documents are synthetic. */
class DocumentTest {
  private static Document parse(String events, String date) throws IOException {
    return Document.parse(
        ("{\"DocumentIncarnation\":\"5\",\"Events\":[" + events + "]}").getBytes(UTF_8),
        date,
        Duration.ZERO,
        Clock.SYSTEM);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Sat, 11 Apr 2026 22:26:58 GMT",
        "Mon, 11 Apr 2026 22:26:58 GMT",
        "Saturday, 11 Apr 2026 22:26:58 +0000",
        "11 APR 2026 22:26:58 UTC",
        "2026-04-11T22:26:58Z",
        "2026-04-12T00:26:58+02:00"
      })
  void aDateIsReadWhateverItsWeekday(String date) {
    assertThat(Document.date(date)).contains(Instant.parse("2026-04-11T22:26:58Z"));
  }

  @Test
  void oneUnreadableEventOrDateHidesNoOther() throws IOException {
    Document document =
        parse(
            """
        7, null, {}, {"EventType":"Freeze","NotBefore":"Sat, 31 Feb 2026 00:00:00 GMT","Resources":null},
        {"EventId":"A","EventType":"Preempt","NotBefore":{},"Resources":["vm"],"Novelty":[1]}""",
            "");
    assertThat(document.unreadable()).isEqualTo(3);
    assertThat(document.events()).extracting(Event::type).containsExactly("Freeze", "Preempt");
    assertThat(document.events()).allMatch(event -> event.due().isEmpty());
    assertThat(document.events().get(1).namesOnly("VM")).isTrue();
  }

  @Test
  void theServersClockGovernsWhenThisMachinesIsWrong() throws IOException {
    assertThat(parse("{\"EventType\":\"Freeze\"}", "Mon, 19 Sep 2016 18:29:47 GMT").receivedAt())
        .isEqualTo("2016-09-19T18:29:47.500Z");
  }

  @ParameterizedTest
  @CsvSource({
    // How far this machine's clock is past the header, how long the request took, what counts.
    "0, 5, 0",
    "999, 5, 999",
    "-1, 5, 500",
    "-4000, 5, 500",
    "1100, 5, 500",
    "4000, 5, 500",
    "2900, 2000, 2900",
    "9000, 120000, 500"
  })
  void thisMachinesClockCountsOnlyWhileItFitsTheDateHeader(long ahead, long took, long counted) {
    VirtualLoop clock = new VirtualLoop(() -> 0);
    Instant header = clock.wallTime().minusMillis(ahead);
    Document document =
        Document.dated(List.of(), 0, Optional.of(header), Duration.ofMillis(took), clock);
    assertThat(document.receivedAt()).isEqualTo(header.plusMillis(counted));
  }

  @Test
  void eventTextIsQuotedInALabel() throws IOException {
    assertThat(
            parse("{\"EventType\":\"Preempt\",\"EventId\":\"a\\nreleased\"}", "")
                .events()
                .get(0)
                .label())
        .isEqualTo("Preempt \"a\\nreleased\"");
  }
}
