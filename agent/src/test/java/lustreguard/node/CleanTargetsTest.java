package lustreguard.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import lustreguard.lustre.LustreFiles;
import lustreguard.time.Clock;
import lustreguard.time.Moment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CleanTargetsTest {
  @TempDir Path root;
  private boolean mayForget = true;

  private CleanTargets targets() {
    return new CleanTargets(new LustreFiles(root), "lustrefs", () -> mayForget, Clock.SYSTEM);
  }

  private void unwritten(String... bytesOfEachOst) throws IOException {
    for (int i = 0; i < bytesOfEachOst.length; i++) {
      Path ost = root.resolve("sys/fs/lustre/osc/lustrefs-OST000" + i + "-osc-ffff8bca2b845800");
      Files.writeString(Files.createDirectories(ost).resolve("cur_dirty_bytes"), bytesOfEachOst[i]);
    }
  }

  @Test
  void theTargetsMayBeCleanInTurnAndThenSpeakForTheTimeBeforeTheFirst() throws IOException {
    CleanTargets targets = targets();
    unwritten("0", "4096");
    assertThat(targets.flushedBefore()).isEmpty();
    Moment between = Clock.SYSTEM.now();
    unwritten("4096", "0");
    assertThat(targets.flushedBefore().orElseThrow().isBefore(between)).isTrue();
    assertThat(targets.flushedBefore()).isEmpty();
  }

  @Test
  void whatCannotBeReadIsNotClean() throws IOException {
    assertThat(targets().flushedBefore()).isEmpty();
    unwritten("0", "");
    assertThat(targets().flushedBefore()).isEmpty();
  }

  @Test
  void aTargetThatIsCleanDuringAReleaseMayHaveBeenGivenUp() throws IOException {
    unwritten("0");
    mayForget = false;
    assertThat(targets().flushedBefore()).isEmpty();
  }
}
