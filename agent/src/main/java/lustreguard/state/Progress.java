package lustreguard.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import lustreguard.events.Event;
import lustreguard.linux.Mount;
import lustreguard.linux.ProcessId;
import lustreguard.record.Abandoned;
import lustreguard.record.FileSystemReport;
import lustreguard.record.Outcome;
import lustreguard.record.ReleaseReport;
import lustreguard.record.SchedulerReport;
import lustreguard.record.Step;
import lustreguard.record.Victim;
import lustreguard.time.Moment;
import org.jspecify.annotations.Nullable;

/**
 * What a restarted agent needs to resume a release, and {@code restore} to undo it. It is a {@link
 * ReleaseReport} with more keys.
 *
 * @param unrestored what earlier releases of this boot unmounted
 * @param displaced other file systems' mounts that an unmount may have taken along
 * @param jobs the key in which 1.1.0 stored the jobs; {@link #savedJobs} migrates it
 * @param handover null until the scheduler has been looked for
 * @param savers those that were seen to handle their SIGTERM, which they may no longer show
 */
public record Progress(
    Event event,
    @Nullable Outcome outcome,
    boolean dryRun,
    Instant startedAt,
    long durationMs,
    SchedulerReport scheduler,
    List<Step> steps,
    List<Part> fileSystems,
    long startNanos,
    @Nullable Long graceEndNanos,
    List<SavedFileSystem> unrestored,
    List<SavedFileSystem> displaced,
    @Nullable JobsOfRelease11 jobs,
    @Nullable SavedJobs handover,
    List<ProcessId> savers) {
  public static final String FILE = "release.json";

  /**
   * One file system's progress.
   *
   * @param doubts those of the reasons that will still hold once it is gone
   * @param asked saved before their SIGTERM, so that none gets a second
   */
  public record Part(
      String source,
      String type,
      List<String> mountPoints,
      @Nullable Outcome outcome,
      List<String> reasons,
      List<Step> steps,
      List<Victim> victims,
      List<Abandoned> abandoned,
      SavedFileSystem identity,
      List<String> doubts,
      List<ProcessId> asked) {
    public Part {
      requireNonNull(identity);
      reasons = List.copyOf(reasons);
      steps = List.copyOf(steps);
      victims = List.copyOf(victims);
      doubts = List.copyOf(doubts);
      // A stored file may lack these keys.
      abandoned = List.copyOf(requireNonNullElse(abandoned, List.of()));
      asked = List.copyOf(requireNonNullElse(asked, List.of()));
    }

    public static Part of(
        FileSystemReport report,
        SavedFileSystem identity,
        List<String> doubts,
        List<ProcessId> asked) {
      return new Part(
          report.source(),
          report.type(),
          report.mountPoints(),
          report.outcome(),
          report.reasons(),
          report.steps(),
          report.victims(),
          report.abandoned(),
          identity,
          doubts,
          asked);
    }

    public FileSystemReport report() {
      return new FileSystemReport(
          source, type, mountPoints, outcome, reasons, steps, victims, abandoned);
    }

    public boolean isGone() {
      return outcome != null && outcome.isGone();
    }

    /** Those that have had their SIGTERM, or may have. */
    public List<ProcessId> signalled() {
      return Stream.concat(
              asked.stream(),
              victims.stream().map(victim -> new ProcessId(victim.pid(), victim.startTicks())))
          .toList();
    }
  }

  public Progress {
    requireNonNull(event);
    requireNonNull(startedAt);
    requireNonNull(scheduler);
    steps = List.copyOf(steps);
    fileSystems = List.copyOf(fileSystems);
    unrestored = List.copyOf(unrestored);
    // A stored file may lack these keys.
    displaced = List.copyOf(requireNonNullElse(displaced, List.of()));
    savers = List.copyOf(requireNonNullElse(savers, List.of()));
  }

  /** Empty if nothing has been released since the boot, or the last restore. */
  public static Optional<Progress> load(Store store) {
    return store.read(FILE, Progress.class);
  }

  public ReleaseReport report() {
    return new ReleaseReport(
        event,
        outcome,
        dryRun,
        startedAt,
        durationMs,
        scheduler,
        steps,
        fileSystems.stream().map(Part::report).toList());
  }

  public Optional<SavedJobs> savedJobs() {
    if (jobs != null) {
      return Optional.of(jobs.migrated(startedAt));
    }
    return handover != null || steps.isEmpty()
        ? Optional.ofNullable(handover)
        : Optional.of(JobsOfRelease11.ofRelease10(scheduler, startedAt));
  }

  public Optional<Moment> graceEnd() {
    return Optional.ofNullable(graceEndNanos).map(Moment::new);
  }

  /** Everything that {@code restore} should bring back, oldest first, and each mount point once. */
  public List<SavedFileSystem> released() {
    List<SavedFileSystem> all = new ArrayList<>(unrestored);
    fileSystems.forEach(part -> all.add(part.identity()));
    Set<String> later = new HashSet<>();
    for (int i = all.size() - 1; i >= 0; i--) {
      if (!later.addAll(all.get(i).toMounts().stream().map(Mount::point).toList())) {
        all.remove(i);
      }
    }
    return all;
  }
}
