package lustreguard.publish;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import lustreguard.record.Outcome;
import lustreguard.time.Clock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DestinationsTest {
  @Test
  void anEventsIdCannotLeadOutOfTheDirectory(@TempDir Path directory) throws IOException {
    new ReportDirectory(directory)
        .send(
            Records.of(Records.preempt("../../x\ny"), Outcome.RELEASED),
            Clock.SYSTEM.afterMillis(30_000));
    assertThat(directory.toFile().list()).containsExactly("vm-_._.._x_y.json");
  }
}
