package lustreguard.release;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.util.List;
import lustreguard.inventory.FileSystem;
import lustreguard.journal.Log;
import lustreguard.node.ClosedFiles;
import lustreguard.node.Writers;
import lustreguard.record.FileList;
import lustreguard.record.ReleaseReport;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/** Follows the files that jobs write while they are being ended, for their owners. */
final class OpenFiles {
  /** The most that the first search of the processes delays the release. */
  private static final Duration SEARCH_PATIENCE = Duration.ofMillis(250);

  /** The most that a reading of the watches delays an unmount, or the record. */
  private static final Duration READING_PATIENCE = Duration.ofMillis(500);

  private static final Duration INTERVAL = Duration.ofMillis(500);

  private final Actions actions;
  private final boolean isWanted;
  private final Moment notice;
  private final SeenOpen seen = new SeenOpen();
  private @Nullable Call<Writers> search;
  private @Nullable Call<Writers> first;
  private Moment nextSearch;
  private @Nullable Call<List<ClosedFiles>> reading;
  private List<ClosedFiles> closed = List.of();
  private @Nullable Moment readAt;
  private @Nullable Moment recordDue;
  private boolean hasFailed;
  private Moment lastRecordDue;
  private boolean hasBeenRecorded;

  /** It does nothing unless somebody will read the list. */
  OpenFiles(Actions actions, boolean isWanted, Moment now) {
    this.actions = actions;
    this.isWanted = isWanted;
    notice = now;
    nextSearch = now;
    lastRecordDue = now;
  }

  /** Takes the file systems whose holders have yet to be killed. */
  void advance(Tick tick, List<FileSystem> inUse) {
    if (!isWanted) {
      return;
    }
    if (search != null && search.isDone()) {
      search.value().ifPresent(seen::add);
      search = null;
      nextSearch = tick.now().plus(INTERVAL);
    }
    if (search == null && !inUse.isEmpty() && tick.hasReached(nextSearch)) {
      search =
          actions.listWriters(
              inUse.stream().flatMap(found -> found.devices().stream()).collect(toSet()));
      first = requireNonNullElse(first, search);
    }
    collectReading();
    // For the notes that are written on the way, in case the VM goes before there is a record.
    if (!hasBeenRecorded && (readAt == null || tick.hasReached(readAt.plus(INTERVAL)))) {
      read();
    }
  }

  private void collectReading() {
    if (reading != null && reading.isDone()) {
      closed = reading.value().orElse(closed);
      hasFailed = reading.problem().isPresent();
      readAt = reading.started();
      reading = null;
    }
  }

  private void read() {
    reading = reading == null ? actions.listClosedFiles() : reading;
  }

  /** Whether jobs may be signalled now, without taking their descriptors with them unseen. */
  boolean hasListed(Tick tick) {
    return first == null || first.isSettled(tick, SEARCH_PATIENCE);
  }

  /**
   * Whether the files that were closed by then are known, or have been waited for long enough.
   * Their directories can be looked up only until the unmount.
   */
  boolean hasReadSince(Moment moment, Tick tick) {
    collectReading();
    if (!isWanted || (readAt != null && !readAt.isBefore(moment))) {
      return true;
    }
    read();
    return tick.hasReached(moment.plus(READING_PATIENCE));
  }

  /** A killed writer's files are closed last of all. To be asked only when the rest is ready. */
  boolean isReadyForTheRecord(Tick tick) {
    Moment due = requireNonNullElse(recordDue, tick.now());
    boolean isReady = hasReadSince(due, tick);
    recordDue = isReady ? null : due;
    lastRecordDue = isReady ? due : lastRecordDue;
    hasBeenRecorded |= isReady && isWanted;
    return isReady;
  }

  /** Those that may be incomplete, if the release ended as it stands. */
  FileList list(ReleaseReport report, List<FileSystem> fileSystems, boolean isResumed) {
    if (readAt == null && !hasBeenRecorded) {
      return FileList.EMPTY;
    }
    DamagedFiles damaged =
        new DamagedFiles(
            report, notice, readAt != null && !readAt.isBefore(lastRecordDue) && !hasFailed);
    fileSystems.forEach(fileSystem -> damaged.add(fileSystem, closed, seen));
    return damaged.list(isResumed);
  }

  /** The journal gets their number, and never a path. */
  void tell(FileList files, ReleaseReport report, Log log) {
    if (report.abandonedBytes() > 0) {
      log.warn(
          isWanted
              ? files.describe()
              : "with report-dir set, the files that may be incomplete would be listed there");
    } else if (!files.isEmpty()) {
      log.info(files.describe());
    }
  }
}
