package lustreguard.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.stream.IntStream;
import lustreguard.testing.Await;
import lustreguard.time.Clock;
import org.junit.jupiter.api.Test;

class JournalTest {
  @Test
  void eachMessageIsOneLineWithItsPriority() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Journal journal = Journal.open(new PrintStream(out, true, UTF_8), true, Clock.SYSTEM);
    journal.info("a\n<3>b\r" + (char) 0x202E + (char) 0x2028);
    journal.warn("c");
    journal.error("d");
    Await.until(() -> out.toString(UTF_8).endsWith("d\n"));
    assertThat(out.toString(UTF_8))
        .isEqualTo("<6>a\\n<3>b\\r\\u{202e}\\u{2028}\n<4>warning: c\n<3>error: d\n");
  }

  @Test
  void aReaderThatIsStuckBlocksNobodyAndTheLossIsTold() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    PrintStream stream = new PrintStream(out, true, UTF_8);
    Journal journal = Journal.open(stream, false, Clock.SYSTEM);
    synchronized (out) {
      IntStream.range(0, 30_000).forEach(number -> journal.info("line"));
    }
    Await.until(() -> out.toString(UTF_8).contains("left out"));
    assertThat(out.toString(UTF_8)).containsOnlyOnce("the log was not being read");
  }
}
