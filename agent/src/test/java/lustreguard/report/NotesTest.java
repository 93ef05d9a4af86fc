package lustreguard.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import lustreguard.events.Event;
import lustreguard.record.Closure;
import lustreguard.record.EventRecord;
import lustreguard.record.NoticeGiven;
import lustreguard.record.OpenFile;
import lustreguard.record.Underway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NotesTest {
  private static final Underway RELEASE =
      new Underway(
          new EventRecord.NodeNames("../vm", "node"),
          Event.standingFor("Shutdown"),
          Instant.EPOCH,
          0,
          NoticeGiven.UNKNOWN,
          Closure.NONE,
          List.of(),
          List.of());

  @TempDir Path folder;

  @Test
  void onlyThePathsArePrivate() throws IOException {
    new ReportDirectory(folder).note(RELEASE, List.of(new OpenFile("/lustre/out", 1, "ada", "7")));

    Path notes = folder.resolve("nodes");
    assertThat(notes.toFile().list())
        .containsExactlyInAnyOrder("_._vm-Shutdown-0.begun.json", "_._vm-Shutdown-0.files.json");
    assertThat(notes.resolve("_._vm-Shutdown-0.begun.json"))
        .content()
        .doesNotContain("/lustre/out");
    assertThat(Files.getPosixFilePermissions(notes.resolve("_._vm-Shutdown-0.files.json")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void aLinkInTheSubdirectorysPlaceIsNotFollowed(@TempDir Path elsewhere) throws IOException {
    Files.createSymbolicLink(folder.resolve("nodes"), elsewhere);

    assertThatThrownBy(() -> new ReportDirectory(folder).note(RELEASE, List.of()))
        .hasMessageContaining("must be a directory");
    assertThat(elsewhere).isEmptyDirectory();
  }
}
