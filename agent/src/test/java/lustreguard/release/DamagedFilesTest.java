package lustreguard.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import lustreguard.linux.ClosedFile;
import lustreguard.linux.Device;
import lustreguard.linux.FileHandle;
import lustreguard.linux.Mount;
import lustreguard.linux.Owner;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.WriteGap;
import lustreguard.linux.WrittenFiles;
import lustreguard.node.ClosedFiles;
import lustreguard.node.Writer;
import lustreguard.record.FileList;
import lustreguard.record.OpenFile;
import lustreguard.simulation.VirtualLoop;
import lustreguard.testing.InMemory;
import lustreguard.time.Moment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The notice comes with the poll at second 1, and the node's one holder has pid 4711. */
class DamagedFilesTest {
  private static final int HOLDER = 4711;
  private static final Moment BEFORE = new Moment(0);
  private static final Moment DURING = new Moment(2_000_000_000);

  private VirtualAgent vm;
  private Device device;

  @BeforeEach
  void mount(@TempDir(factory = InMemory.class) Path root) throws IOException {
    vm = new VirtualAgent(root, "2.15");
    vm.options = new ReleaseOptions(true, true);
    device = vm.node.mounts.stream().filter(Mount::isLustre).findFirst().orElseThrow().device();
  }

  private static FileHandle handle(String id) {
    return new FileHandle("\0".repeat(8) + id);
  }

  private Writer writer(int pid, long uid, String name) {
    return new Writer(
        new ProcessInfo(new ProcessId(pid, 1), 1, uid, "wrf", false),
        "user" + uid,
        "7",
        List.of(
            new WrittenFiles.File(
                pid + "/fd/3", 1, device, Optional.of(handle(name)), "/lustre/" + name, 0)));
  }

  private static ClosedFile closed(String id, String name, int pid, boolean finished, Moment at) {
    return new ClosedFile(
        handle(id), Optional.of("/lustre"), name, new Owner(20001, "6"), pid, finished, at);
  }

  private void watchKnows(Set<WriteGap> gaps, ClosedFile... files) {
    vm.node.closed =
        List.of(new ClosedFiles(device, "/lustre", List.of(files), gaps, Map.of(20001L, "ada")));
  }

  private void holderHasToBeKilled() {
    vm.node.jobHasFinished = () -> String.join(" ", vm.node.deeds).contains("SIGKILL");
  }

  private FileList evict(long unwrittenMebibytes) {
    vm.start().runTo(0.99);
    vm.fill(unwrittenMebibytes);
    vm.preemptAt(11);
    vm.secondOf(() -> vm.isAcknowledged);
    assertThat(vm.log.with("/lustre/")).isEmpty();
    return vm.agent.evictions().latestRelease().orElseThrow().announcement().orElseThrow().files();
  }

  @Test
  void afterALossTheFileOfAJobThatHasEndedIsNamed() {
    watchKnows(Set.of(), closed("a", "result", 99, false, BEFORE));
    FileList list = evict(4000);
    assertThat(list.files())
        .containsExactly(new OpenFile("/lustre/result", 20001, "ada", "6", true, ""));
    assertThat(list.gaps()).isEmpty();
    assertThat(vm.log.with("1 file may be incomplete")).isNotEmpty();
  }

  @Test
  void withNoLossOnlyWhatAnEndedWriterLeftUnfinishedIsNamed() {
    holderHasToBeKilled();
    vm.node.writers = List.of(writer(HOLDER, 20001, "log"), writer(HOLDER, 20001, "draft"));
    watchKnows(
        Set.of(WriteGap.LATE_START, WriteGap.CUT),
        closed("a", "old-result", 99, false, BEFORE),
        closed("draft", "checkpoint", HOLDER, true, DURING),
        closed("log", "renamed-log", HOLDER, false, DURING),
        closed("b", "opened-at-the-last-moment", HOLDER, false, DURING));
    FileList list = evict(0);
    assertThat(list.files().stream().map(OpenFile::path))
        .containsExactlyInAnyOrder("/lustre/renamed-log", "/lustre/opened-at-the-last-moment");
    assertThat(list.gaps()).isEmpty();
    assertThat(list.cut()).isFalse();
  }

  @Test
  void aParentThatClosesItsEndedChildsFileDoesNotMakeItWhole() {
    holderHasToBeKilled();
    vm.node.writers = List.of(writer(HOLDER, 20001, "out"), writer(99, 20001, "out"));
    watchKnows(Set.of(), closed("out", "out", 99, true, DURING));
    assertThat(evict(0).files().stream().map(OpenFile::path)).containsExactly("/lustre/out");
  }

  @Test
  void aLossWithoutAWatchSaysThatItsFilesAreNotKnown() {
    assertThat(evict(4000).gaps()).singleElement().asString().contains("was not watched");
    assertThat(vm.log.with("the files that may be incomplete are not known")).isNotEmpty();
    assertThat(vm.log.with("0 files")).isEmpty();
  }

  @Test
  void theWatchesAreReadAfterTheWritersHaveEndedAndBeforeTheUnmount() {
    vm.node.answersWithClosed = () -> vm.node.deeds.add("list");
    evict(0);
    assertThat(String.join(" ", vm.node.deeds))
        .containsSubsequence("SIGTERM", "list", "unmount", "list");
  }

  @Test
  void watchesThatStopAnsweringLeaveTheirLastAnswerAndAGap() {
    watchKnows(Set.of(), closed("a", "result", 99, false, BEFORE));
    vm.node.answersWithClosed = () -> vm.loop.now().isBefore(DURING);
    FileList list = evict(4000);
    assertThat(list.files()).hasSize(1);
    assertThat(list.gaps()).singleElement().asString().contains("could not be listed in time");
  }

  @Test
  void oneJobsFilesCannotCrowdOutAnothers() {
    watchKnows(Set.of());
    int last = FileList.MOST_FILES + 500;
    vm.node.writers =
        IntStream.rangeClosed(1, last)
            .mapToObj(pid -> writer(pid, pid < last ? 20001 : 20002, "f" + pid))
            .toList();
    FileList list = evict(0);
    assertThat(list.files().stream().map(OpenFile::path))
        .hasSize(FileList.MOST_FILES)
        .contains("/lustre/f" + last);
    assertThat(list.cut()).isTrue();
    assertThat(vm.log.with("the list is cut")).isNotEmpty();
  }

  @Test
  void nothingIsForgottenOnceDataMayBeGivenUp() {
    vm.start().runTo(0.99);
    assertThat(vm.node.watched).isNotEmpty().allMatch(Mount::isLustre);
    assertThat(vm.node.mayForget.getAsBoolean()).isTrue();
    vm.fill(4000);
    vm.preemptAt(11);
    vm.secondOf("start writing");
    assertThat(vm.node.mayForget.getAsBoolean()).isFalse();
  }

  @Test
  void withoutAReportDirNothingIsWatched() {
    vm.options = new ReleaseOptions(true, false);
    assertThat(evict(4000).isEmpty()).isTrue();
    assertThat(vm.node.watched).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "OVERFLOW, faster than the agent could follow",
    "LATE_START, before the agent watched it",
    "UNWATCHED, was not watched"
  })
  void afterALossEachGapOfAWatchIsSaid(WriteGap gap, String words) {
    watchKnows(Set.of(gap, WriteGap.CUT));
    FileList list = evict(4000);
    assertThat(list.gaps()).singleElement().asString().contains(words);
    assertThat(list.cut()).isTrue();
  }

  @Test
  void theNewestComeFirstAndAnUnknownDirectoryIsSaidOnce() {
    ClosedFile[] files =
        Stream.of("old", "new")
            .map(
                name ->
                    new ClosedFile(
                        handle(name),
                        Optional.empty(),
                        name,
                        new Owner(20001, "6"),
                        99,
                        true,
                        BEFORE))
            .toArray(ClosedFile[]::new);
    watchKnows(Set.of(), files);
    FileList list = evict(4000);
    assertThat(list.files().stream().map(OpenFile::path))
        .containsExactly("/lustre/.../new", "/lustre/.../old");
    assertThat(list.gaps()).singleElement().asString().contains("could not be looked up");
  }

  @Test
  void ofASaversFilesOnlyThoseThatWereOpenAtTheNoticeAreNamed() {
    vm.node.jobHasFinished = vm.from(3);
    vm.node.writers = List.of(writer(HOLDER, 20001, "log"));
    vm.loop.after(
        Duration.ofMillis(1200),
        () ->
            vm.node.writers =
                List.of(writer(HOLDER, 20001, "log"), writer(HOLDER, 20001, "checkpoint")));
    watchKnows(
        Set.of(),
        closed("log", "log", HOLDER, false, DURING),
        closed("checkpoint", "checkpoint", HOLDER, false, DURING));
    assertThat(evict(0).files().stream().map(OpenFile::path)).containsExactly("/lustre/log");
    assertThat(vm.log.with("1 file may be incomplete"))
        .singleElement()
        .asString()
        .startsWith("info");
  }

  @Test
  void aSearchForWritersThatHangsDelaysTheSigtermBrieflyAndLeavesAGap() {
    holderHasToBeKilled();
    watchKnows(Set.of());
    vm.node.faults.put("writers", () -> vm.blockUntil(1000));
    vm.start().preemptAt(31);
    assertThat(vm.secondOf("SIGTERM")).isBetween(1.25, 1.3);
    vm.secondOfRecord();
    assertThat(vm.fileLists)
        .last()
        .matches(
            list -> list.gaps().equals(List.of("not every process's open files could be read")));
  }

  @Test
  void watchesThatHangDelayTheUnmountAndTheRecordByHalfASecondEach() {
    vm.node.answersWithClosed =
        () -> {
          throw VirtualLoop.Blocked.forEver();
        };
    vm.start().preemptAt(31);
    assertThat(vm.secondOf("unmount")).isBetween(1.5, 1.6);
    assertThat(vm.secondOfRecord()).isBetween(2.0, 2.1);
  }

  @Test
  void aWatchThatFailsIsTriedAgainAtEverLongerIntervalsAndSaidOnce() {
    List<Long> tries = new ArrayList<>();
    vm.node.faults.put(
        "watchWrites",
        () -> {
          tries.add(Math.round(vm.loop.second()));
          throw new IOException("Function not implemented");
        });
    vm.start().runTo(40);
    assertThat(tries).containsExactly(0L, 5L, 15L, 35L);
    assertThat(vm.log.with("cannot watch for written files")).hasSize(1);
  }

  @Test
  void theServiceIsNotReadyUntilItsMountsAreWatched() {
    vm.node.faults.put("watchWrites", () -> vm.blockUntil(2));
    assertThat(vm.start().secondOf(vm.agent::hasInventory)).isBetween(2.0, 2.3);
  }

  @Test
  void whatWasClosedBeforeTheNoticeOrOnAnotherFileSystemSaysNothingOfAKilledWritersFile() {
    holderHasToBeKilled();
    vm.node.writers = List.of(writer(HOLDER, 20001, "log"));
    ClosedFile elsewhere = closed("b", "other", HOLDER, false, DURING);
    vm.node.closed =
        List.of(
            new ClosedFiles(
                device,
                "/lustre",
                List.of(closed("log", "log", HOLDER, true, BEFORE)),
                Set.of(),
                Map.of()),
            new ClosedFiles(new Device(0, 99), "/scratch", List.of(elsewhere), Set.of(), Map.of()));
    assertThat(evict(0).files().stream().map(OpenFile::path)).containsExactly("/lustre/log");
  }

  @Test
  void aFileThatASaverOpenedAndLeftToItsExitIsNotNamedAndNoGapIsMentioned() {
    watchKnows(Set.of(WriteGap.OVERFLOW), closed("a", "checkpoint", HOLDER, false, DURING));
    assertThat(evict(0).isEmpty()).isTrue();
  }

  @Test
  void aLossWithNoReportDirSaysHowToLearnItsFiles() {
    vm.options = new ReleaseOptions(true, false);
    evict(4000);
    assertThat(vm.log.with("with report-dir set")).isNotEmpty();
  }

  @Test
  void theListThatGoesWithTheRecordHasWhatWasClosedLast() {
    vm.node.lastUnmount =
        () -> {
          vm.node.remove("llite|osc|mdc");
          watchKnows(Set.of(), closed("a", "log", HOLDER, false, DURING));
        };
    holderHasToBeKilled();
    watchKnows(Set.of());
    evict(0);
    assertThat(vm.fileLists)
        .singleElement()
        .matches(list -> list.files().get(0).path().equals("/lustre/log"));
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "4000, 1"})
  void anotherTypesFinishedFileIsInDoubtOnlyAfterALoss(long unwritten, int named) {
    Mount other = vm.node.mount("nfs", "server:/scratch", "/scratch");
    vm.guardedMounts = List.of("/lustre", "/scratch");
    vm.node.closed =
        List.of(
            new ClosedFiles(
                other.device(),
                "/scratch",
                List.of(closed("a", "result", 99, true, BEFORE)),
                Set.of(),
                Map.of()));
    assertThat(evict(unwritten).files()).hasSize(named);
  }
}
