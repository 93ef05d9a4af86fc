package lustreguard.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import lustreguard.testing.Await;
import lustreguard.time.Clock;
import lustreguard.work.ThreadPools;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On children of the test's own, which get no signal: each ends when its pipe does. */
class RelatedProcessesTest {
  private final RelatedProcesses relatives = new RelatedProcesses(ThreadPools.start(Clock.SYSTEM));
  @TempDir Path directory;

  private Process start(String script) throws IOException {
    return new ProcessBuilder("sh", "-c", script).directory(directory.toFile()).start();
  }

  private List<RelatedProcess> familyOf(Process process) {
    try {
      return relatives.of(Set.of(Processes.find((int) process.pid()).orElseThrow().id()), Set.of());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Stream<RelatedProcess> childrenOf(Process process) {
    return familyOf(process).stream().filter(relative -> relative.parentPid() == process.pid());
  }

  @Test
  void aChildsWritingShows() throws IOException {
    Process script = start("cat >checkpoint; true");
    try (OutputStream state = script.getOutputStream()) {
      Await.until(() -> childrenOf(script).findAny().isPresent());
      state.write(new byte[12_345]);
      state.flush();
      Await.until(() -> childrenOf(script).anyMatch(cat -> cat.written() >= 12_345));
    }
  }

  /** A named pipe holds a write up as a file system that paces it does. */
  @Test
  void aWriteThatIsHeldUpShowsBeforeAnyByteIsCounted() throws Exception {
    start("mkfifo paced").waitFor();
    Process script = start("dd if=/dev/zero of=paced bs=4M count=1; true");
    try (InputStream server = Files.newInputStream(directory.resolve("paced"))) {
      Await.until(
          () -> childrenOf(script).anyMatch(dd -> dd.waitsForWrite() && dd.written() < 1 << 20));
      assertThat(server.transferTo(OutputStream.nullOutputStream())).isEqualTo(4 << 20);
    }
  }

  @Test
  void aWriteToOutputThatNobodyReadsDoesNot() throws IOException {
    Process dd = start("exec dd if=/dev/zero bs=4M count=1");
    try (InputStream output = dd.getInputStream()) {
      assertThat(output.read()).isZero();
      assertThat(familyOf(dd).stream().filter(relative -> relative.id().pid() == dd.pid()))
          .singleElement()
          .matches(relative -> !relative.waitsForWrite());
    }
  }
}
