package lustreguard.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import lustreguard.events.Event;
import lustreguard.record.EventRecord;
import lustreguard.record.FileList;
import lustreguard.record.NoticeGiven;
import lustreguard.record.OpenFile;
import lustreguard.record.SchedulerReport;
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
          SchedulerReport.NONE,
          List.of(),
          List.of());

  @TempDir Path folder;

  @Test
  void onlyThePathsArePrivate() throws IOException {
    new ReportDirectory(folder).note(RELEASE, listOf(false, "/lustre/out"));

    Path notes = folder.resolve("nodes");
    // Only root can give the owner a copy.
    assertThat(notes.toFile().list((in, name) -> !name.endsWith(".1.owner.json")))
        .containsExactlyInAnyOrder("_._vm-Shutdown-0.begun.json", "_._vm-Shutdown-0.files.json");
    assertThat(notes.resolve("_._vm-Shutdown-0.begun.json"))
        .content()
        .doesNotContain("/lustre/out");
    assertThat(Files.getPosixFilePermissions(notes.resolve("_._vm-Shutdown-0.files.json")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  private static Optional<FileList> listOf(boolean resumed, String... paths) {
    List<OpenFile> files =
        Stream.of(paths).map(path -> new OpenFile(path, 1, "ada", "7", false, "")).toList();
    return Optional.of(new FileList(files, false, List.of(), resumed));
  }

  @Test
  void aRestartedAgentKeepsTheFilesThatItsPredecessorNoted() throws IOException {
    new ReportDirectory(folder).note(RELEASE, listOf(false, "/lustre/before"));
    new ReportDirectory(folder).note(RELEASE, listOf(true, "/lustre/after"));

    assertThat(folder.resolve("nodes/_._vm-Shutdown-0.files.json"))
        .content()
        .contains("/lustre/before", "/lustre/after");
  }

  @Test
  void filesThatArrivedAfterAllAreNoLongerNoted() throws IOException {
    new ReportDirectory(folder).note(RELEASE, listOf(false, "/lustre/out"));
    new ReportDirectory(folder).note(RELEASE, listOf(false));

    assertThat(folder.resolve("nodes/_._vm-Shutdown-0.files.json")).doesNotExist();
  }

  @Test
  void aLinkInTheSubdirectorysPlaceIsNotFollowed(@TempDir Path elsewhere) throws IOException {
    Files.createSymbolicLink(folder.resolve("nodes"), elsewhere);

    assertThatThrownBy(() -> new ReportDirectory(folder).note(RELEASE, Optional.empty()))
        .hasMessageContaining("must be a directory");
    assertThat(elsewhere).isEmptyDirectory();
  }
}
