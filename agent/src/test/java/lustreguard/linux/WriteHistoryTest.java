package lustreguard.linux;

import static lustreguard.linux.FanotifyEvent.CLOSE_WRITE;
import static lustreguard.linux.FanotifyEvent.CREATE;
import static lustreguard.linux.FanotifyEvent.DELETE;
import static lustreguard.linux.FanotifyEvent.MOVED_FROM;
import static lustreguard.linux.FanotifyEvent.MOVED_TO;
import static lustreguard.linux.FanotifyEvent.MOVE_SELF;
import static lustreguard.linux.FanotifyEvent.ONDIR;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import lustreguard.time.Moment;
import org.junit.jupiter.api.Test;

class WriteHistoryTest {
  private static final FileHandle DIRECTORY = new FileHandle("directory");
  private static final Map<Integer, WriteHistory.Writer> WRITERS =
      Map.of(
          1, new WriteHistory.Writer(new Owner(20001, "7"), false),
          2, new WriteHistory.Writer(new Owner(20002, "8"), false));

  private final WriteHistory history = new WriteHistory();

  private static FanotifyEvent event(long mask, int pid, String name, String file) {
    return new FanotifyEvent(
        mask,
        pid,
        name.isEmpty() ? null : DIRECTORY,
        name,
        file.isEmpty() ? null : new FileHandle(file));
  }

  private void at(long nanos, FanotifyEvent... events) {
    history.add(List.of(events), WRITERS, new Moment(nanos));
  }

  private List<String> names() {
    return history.files().stream().map(ClosedFile::name).toList();
  }

  @Test
  void onlyWhatWasClosedBeforeAFlushIsForgotten() {
    history.missed(WriteGap.LATE_START, new Moment(0));
    at(1, event(CLOSE_WRITE, 1, "early", "a"), event(CLOSE_WRITE, 1, "twice", "b"));
    at(3, event(CLOSE_WRITE, 1, "twice", "b"));
    history.forgetBefore(new Moment(2));
    assertThat(names()).containsExactly("twice");
    assertThat(history.gaps()).isEmpty();
  }

  @Test
  void aFloodCutsItsOwnJobsOldestFilesAndSaysSoUntilTheyAreFlushed() {
    at(1, event(CLOSE_WRITE, 2, "checkpoint", "c"));
    at(
        2,
        IntStream.range(0, WriteHistory.MOST_FILES)
            .mapToObj(i -> event(CLOSE_WRITE, 1, "f" + i, "f" + i))
            .toArray(FanotifyEvent[]::new));
    assertThat(names())
        .hasSizeLessThanOrEqualTo(WriteHistory.MOST_FILES)
        .contains("checkpoint", "f" + (WriteHistory.MOST_FILES - 1))
        .doesNotContain("f0");
    history.forgetBefore(new Moment(2));
    assertThat(history.gaps()).containsExactly(WriteGap.CUT);
    history.forgetBefore(new Moment(3));
    assertThat(history.isEmpty()).isTrue();
  }

  @Test
  void onlyItsOwnWritersRenameShowsThatAFileWasFinished() {
    at(1, event(CLOSE_WRITE, 1, "a.tmp", "a"), event(CLOSE_WRITE, 1, "b.tmp", "b"));
    at(2, event(MOVED_TO, 1, "a", "a"), event(MOVED_TO, 2, "b", "b"));
    assertThat(names()).containsExactly("a", "b");
    assertThat(history.files().stream().map(ClosedFile::isFinished)).containsExactly(true, false);
  }

  @Test
  void aLinkTakesOverFromANameThatIsRemoved() {
    at(1, event(CLOSE_WRITE, 1, "draft", "a"));
    at(2, event(CREATE, 1, "final", "a"), event(DELETE, 1, "draft", "a"));
    assertThat(names()).containsExactly("final");
  }

  @Test
  void beforeLinux517ARenameIsFollowedEvenIfItsEventsWereMerged() {
    at(
        1,
        event(CLOSE_WRITE, 1, "a.tmp", "a1"),
        event(MOVED_FROM, 1, "a.tmp", ""),
        event(MOVED_TO, 1, "a", ""),
        event(MOVE_SELF, 1, "", "a1"),
        event(CLOSE_WRITE, 1, "b.tmp", "b1"),
        event(MOVED_TO, 1, "b", ""),
        event(MOVE_SELF, 1, "", "b1"),
        event(CLOSE_WRITE, 1, "a.tmp", "a2"),
        event(MOVE_SELF, 1, "", "a2"));
    assertThat(names()).containsExactly("a", "b", "a");
  }

  @Test
  void aDirectoryIsLookedUpOnceAndAgainWhenAPartOfItsPathIsRenamed() {
    at(1, event(CLOSE_WRITE, 1, "a", "a"));
    assertThat(history.directories.takeQuestions()).containsOnlyKeys(DIRECTORY);
    history.directories.found(DIRECTORY, "/lustre/run/out");
    history.directories.answered();
    at(2, event(CLOSE_WRITE, 1, "b", "b"), event(ONDIR | MOVED_FROM, 1, "other", "x"));
    assertThat(history.hasQuestions()).isFalse();
    at(3, event(ONDIR | MOVED_FROM, 1, "run", "y"));
    assertThat(history.directories.takeQuestions()).containsOnlyKeys(DIRECTORY);
  }
}
