package lustreguard.release;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import lustreguard.inventory.FileSystem;
import lustreguard.linux.ProcessId;
import lustreguard.record.Abandoned;
import lustreguard.record.FileSystemReport;
import lustreguard.record.Outcome;
import lustreguard.state.Progress;
import lustreguard.state.SavedFileSystem;
import lustreguard.time.Moment;

/**
 * What a release takes over from the one that is saved: all of it after a restart, and from another
 * event's or command's only what keeps the two from doing a thing twice.
 *
 * @param resumed the saved release was for an event that is still listed
 * @param waited it was still running when this one was asked for
 */
record PreviousRelease(Optional<Progress> saved, boolean resumed, boolean waited) {
  /** A file system to release, and how far it has got. */
  record Start(FileSystem fileSystem, Progress.Part earlier) {
    static Start afresh(FileSystem fileSystem) {
      return new Start(fileSystem, part(fileSystem, List.of(), List.of(), List.of()));
    }
  }

  Optional<Progress> ifResumed() {
    return saved.filter(progress -> resumed);
  }

  Optional<Moment> graceEnd() {
    return saved
        .filter(progress -> resumed || (waited && !progress.report().isGone()))
        .flatMap(Progress::graceEnd);
  }

  List<SavedFileSystem> unrestored() {
    return saved
        .map(progress -> resumed ? progress.unrestored() : progress.released())
        .orElse(List.of());
  }

  List<FileSystem> fileSystems() {
    return fileSystems(part -> resumed || waited || !part.isGone());
  }

  List<FileSystem> unfinished() {
    return fileSystems(part -> !part.isGone());
  }

  private List<FileSystem> fileSystems(Predicate<Progress.Part> wanted) {
    return saved.stream()
        .flatMap(progress -> progress.fileSystems().stream())
        .filter(wanted)
        .map(part -> FileSystem.of(part.identity()))
        .toList();
  }

  /** The saved file systems' starts first, and then those of the other guarded ones. */
  List<Start> starts(List<FileSystem> guarded) {
    Map<String, FileSystem> rest = new LinkedHashMap<>();
    guarded.forEach(fileSystem -> rest.put(fileSystem.key(), fileSystem));
    List<Start> starts = new ArrayList<>();
    for (Progress.Part part : saved.map(Progress::fileSystems).orElse(List.of())) {
      FileSystem earlier = FileSystem.of(part.identity());
      FileSystem current = part.isGone() ? null : rest.remove(earlier.key());
      if (current != null) {
        FileSystem merged = current.withMountsOf(earlier);
        starts.add(
            new Start(
                merged,
                resumed ? part : part(merged, part.doubts(), part.signalled(), part.abandoned())));
      } else if (resumed || waited) {
        starts.add(new Start(earlier, part.isGone() ? part : unwitnessed(part, earlier)));
      }
    }
    rest.values().forEach(fileSystem -> starts.add(Start.afresh(fileSystem)));
    return starts;
  }

  /** It went while no agent was watching. Only Lustre's end can have gone badly. */
  private static Progress.Part unwitnessed(Progress.Part part, FileSystem fileSystem) {
    List<String> doubts = new ArrayList<>(part.doubts());
    if (fileSystem.isLustre()) {
      doubts.add("it disconnected while the agent was not running");
    }
    FileSystemReport report =
        new FileSystemReport(
            part.source(),
            part.type(),
            part.mountPoints(),
            doubts.isEmpty() ? Outcome.RELEASED : Outcome.UNCONFIRMED,
            doubts,
            part.steps(),
            part.victims(),
            part.abandoned());
    return Progress.Part.of(report, part.identity(), doubts, part.signalled());
  }

  private static Progress.Part part(
      FileSystem fileSystem,
      List<String> doubts,
      List<ProcessId> asked,
      List<Abandoned> abandoned) {
    FileSystemReport blank =
        new FileSystemReport(
            fileSystem.source(),
            fileSystem.type(),
            List.of(),
            null,
            List.of(),
            List.of(),
            List.of(),
            abandoned);
    return Progress.Part.of(blank, fileSystem.saved(), doubts, asked);
  }
}
