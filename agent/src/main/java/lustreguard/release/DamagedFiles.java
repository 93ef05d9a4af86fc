package lustreguard.release;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import lustreguard.inventory.FileSystem;
import lustreguard.linux.ClosedFile;
import lustreguard.linux.FileHandle;
import lustreguard.linux.WriteGap;
import lustreguard.node.ClosedFiles;
import lustreguard.record.FileList;
import lustreguard.record.FileSystemReport;
import lustreguard.record.OpenFile;
import lustreguard.record.Outcome;
import lustreguard.record.ReleaseReport;
import lustreguard.record.SaveFate;
import lustreguard.record.Victim;
import lustreguard.time.Moment;
import org.jspecify.annotations.Nullable;

/**
 * Decides which files a release may have left incomplete. Where data may not have arrived, that is
 * every file which is not known to be written. Elsewhere it is those whose writer was ended.
 */
final class DamagedFiles {
  private static final String UNKNOWN_DIRECTORY = "...";

  private final ReleaseReport report;
  private final Moment notice;
  private final Set<Integer> ended;
  private final Set<Integer> saved;
  private final boolean hasKilled;
  private final boolean isCurrent;
  private final List<OpenFile> files = new ArrayList<>();
  private final List<String> gaps = new ArrayList<>();
  private final Set<String> pointsWithUnknownDirectory = new HashSet<>();
  private boolean isCut;

  /** Takes whether the watches have answered in time, so that what they said is up to date. */
  DamagedFiles(ReleaseReport report, Moment notice, boolean isCurrent) {
    this.isCurrent = isCurrent;
    this.report = report;
    this.notice = notice;
    List<Victim> victims =
        report.fileSystems().stream().flatMap(part -> part.victims().stream()).toList();
    ended = victims.stream().filter(one -> !hasSaved(one)).map(Victim::pid).collect(toSet());
    saved = victims.stream().filter(DamagedFiles::hasSaved).map(Victim::pid).collect(toSet());
    hasKilled = victims.stream().anyMatch(Victim::wasKilled);
  }

  private static boolean hasSaved(Victim victim) {
    return victim.fate().equals(SaveFate.SAVED.label());
  }

  /** Adds one file system's, from its watches and from the searches of the processes. */
  void add(FileSystem fileSystem, List<ClosedFiles> allWatches, SeenOpen seen) {
    boolean mayLackData = !hasAllArrived(fileSystem);
    int before = files.size();
    List<ClosedFiles> watches =
        allWatches.stream().filter(watch -> fileSystem.devices().contains(watch.device())).toList();
    List<Closed> closed = new ArrayList<>();
    watches.forEach(watch -> watch.files().forEach(file -> closed.add(new Closed(watch, file))));
    // The newest come first, since they are the likeliest to be unwritten if the list is cut.
    Collections.reverse(closed);
    Map<Object, Closed> byHandle = new HashMap<>();
    closed.forEach(
        each -> byHandle.put(Map.entry(each.watch().device(), each.file().handle()), each));
    Set<Closed> alsoSeenOpen = Collections.newSetFromMap(new IdentityHashMap<>());
    for (SeenOpen.File open : seen.files()) {
      if (fileSystem.devices().contains(open.file().device())) {
        Closed close =
            open.file()
                .handle()
                .map(handle -> byHandle.get(Map.entry(open.file().device(), handle)))
                .filter(each -> !each.file().closedBy().isBefore(notice))
                .orElse(null);
        alsoSeenOpen.add(close);
        addSeen(open, close, mayLackData);
      }
    }
    for (Closed each : closed) {
      if (!alsoSeenOpen.contains(each) && (mayLackData || wasCutOff(each.file()))) {
        addUnseen(each);
      }
    }
    if (mayLackData || hasKilled || files.size() > before) {
      addGaps(fileSystem, watches, mayLackData);
      isCut |= seen.isCut();
      if (!seen.isWhole()) {
        gaps.add("not every process's open files could be read");
      }
    }
  }

  private record Closed(ClosedFiles watch, ClosedFile file) {}

  /** Only Lustre shows what is unwritten, so another type is in doubt with any loss. */
  private boolean hasAllArrived(FileSystem fileSystem) {
    List<FileSystemReport> parts =
        report.fileSystems().stream()
            .filter(part -> part.source().equals(fileSystem.source()))
            .toList();
    return !parts.isEmpty()
        && parts.stream()
            .allMatch(part -> part.outcome() == Outcome.RELEASED && part.abandoned().isEmpty())
        && (fileSystem.isLustre() || report.abandonedBytes() == 0);
  }

  private boolean wasCutOff(ClosedFile file) {
    return !file.isFinished() && ended.contains(file.pid()) && !file.closedBy().isBefore(notice);
  }

  private void addSeen(SeenOpen.File open, @Nullable Closed close, boolean mayLackData) {
    boolean isFinished = close == null ? open.pids().isEmpty() : isFinished(open, close.file());
    if (mayLackData || !isFinished) {
      String path =
          close != null && close.file().directory().isPresent()
              ? close.file().directory().get() + "/" + close.file().name()
              : open.file().path();
      String fid = open.file().handle().map(FileHandle::fid).orElse("");
      files.add(new OpenFile(path, open.uid(), open.user(), open.job(), isFinished, fid));
    }
  }

  /** A parent may close, in good order, the file that its child was ended in. */
  private boolean isFinished(SeenOpen.File open, ClosedFile close) {
    // A script that merely exits on the signal counts as saving, and leaves its files as they are.
    boolean isSavedFile = saved.contains(close.pid()) && !open.wasOpenAtNotice();
    return (close.isFinished() || isSavedFile)
        && open.pids().stream().noneMatch(pid -> pid != close.pid() && ended.contains(pid));
  }

  private void addUnseen(Closed closed) {
    ClosedFile file = closed.file();
    String point = closed.watch().point();
    String fid = file.handle().fid();
    if (file.directory().isEmpty() && pointsWithUnknownDirectory.add(point)) {
      gaps.add(
          "some directories on "
              + point
              + " could not be looked up, and show as "
              + UNKNOWN_DIRECTORY);
    }
    long uid = file.owner().uid();
    files.add(
        new OpenFile(
            file.directory().orElse(point + "/" + UNKNOWN_DIRECTORY) + "/" + file.name(),
            uid,
            closed.watch().users().getOrDefault(uid, ""),
            file.owner().job(),
            !wasCutOff(file),
            fid));
  }

  private void addGaps(FileSystem fileSystem, List<ClosedFiles> watches, boolean mayLackData) {
    Set<WriteGap> found =
        watches.isEmpty() && isCurrent
            ? Set.of(WriteGap.UNWATCHED)
            : watches.stream().flatMap(watch -> watch.gaps().stream()).collect(toSet());
    String label = fileSystem.label();
    if (found.contains(WriteGap.UNWATCHED)) {
      gaps.add(label + " was not watched, so a file that was closed there may be missing");
    }
    if (!isCurrent) {
      gaps.add("the last files that were closed could not be listed in time");
    }
    if (found.contains(WriteGap.OVERFLOW)) {
      gaps.add("files were written on " + label + " faster than the agent could follow");
    }
    if (mayLackData && found.contains(WriteGap.LATE_START)) {
      gaps.add("what was written on " + label + " before the agent watched it is not known");
    }
    isCut |= mayLackData && found.contains(WriteGap.CUT);
  }

  FileList list(boolean isResumed) {
    return FileList.bounded(files, isCut, gaps, isResumed);
  }
}
