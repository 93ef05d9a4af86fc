package lustreguard.record;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import lustreguard.events.Event;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * How a whole release stands.
 *
 * @param outcome the worst of the file systems', or null while it is too early to say
 * @param steps those that are not any one file system's
 */
public record ReleaseReport(
    Event event,
    @Nullable Outcome outcome,
    boolean dryRun,
    Instant startedAt,
    long durationMs,
    SchedulerReport scheduler,
    List<Step> steps,
    List<FileSystemReport> fileSystems) {
  public boolean isGone() {
    return outcome != null && outcome.isGone();
  }

  public long abandonedBytes() {
    return fileSystems.stream().mapToLong(FileSystemReport::abandonedBytes).sum();
  }

  public List<Victim> victims() {
    return fileSystems.stream().flatMap(part -> part.victims().stream()).toList();
  }

  private String loss() {
    List<String> targets =
        fileSystems.stream()
            .flatMap(part -> part.abandoned().stream())
            .map(Abandoned::target)
            .distinct()
            .toList();
    return targets.isEmpty()
        ? ""
        : "; gave up "
            + Text.bytes(abandonedBytes())
            + " of unwritten data on "
            + (targets.size() > 3
                ? Text.count(targets.size(), "target")
                : String.join(", ", targets));
  }

  /** One line for a person. */
  public String summary() {
    if (fileSystems.isEmpty()) {
      return isGone()
          ? "nothing to release: no guarded file system is mounted"
          : "outcome "
              + requireNonNullElse(outcome, "pending")
              + ": what is mounted could not be read";
    }
    String names =
        fileSystems.stream().map(FileSystemReport::label).distinct().collect(joining(", "));
    Map<String, Boolean> killed = new HashMap<>();
    for (FileSystemReport part : fileSystems) {
      for (Victim victim : part.victims()) {
        killed.merge(
            victim.pid() + " " + victim.startTicks(), victim.wasKilled(), Boolean::logicalOr);
      }
    }
    if (dryRun) {
      return "would release "
          + names
          + " and end "
          + Text.count(killed.size(), "process")
          + "; nothing was changed";
    }
    long byForce = killed.values().stream().filter(Boolean::booleanValue).count();
    long cutShort =
        victims().stream()
            .filter(victim -> victim.wasKilled() && victim.wasCutShort())
            .map(Victim::pid)
            .distinct()
            .count();
    long requeued = scheduler.jobs().stream().filter(SchedulerReport.Job::requeued).count();
    return "outcome "
        + requireNonNullElse(outcome, "pending")
        + " after "
        + Text.duration(Duration.ofMillis(durationMs))
        + ": "
        + names
        + "; "
        + Text.count(killed.size() - byForce, "process")
        + " got only SIGTERM, "
        + byForce
        + " killed"
        + (cutShort == 0 ? "" : ", " + cutShort + " while saving")
        + (scheduler.closed() ? "; " + Text.count(requeued, "job") + " requeued" : "")
        + loss()
        + fileSystems.stream()
            .flatMap(part -> part.reasons().stream())
            .limit(5)
            .map(reason -> "; " + reason)
            .collect(joining());
  }
}
