package lustreguard.record;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import lustreguard.events.Event;

/**
 * A release that has no outcome yet: all that will be known of it if the VM goes now.
 *
 * @param elapsedMs how long it had run when this was noted
 */
public record Underway(
    EventRecord.NodeNames node,
    Event event,
    Instant startedAt,
    long elapsedMs,
    NoticeGiven notice,
    SchedulerReport scheduler,
    List<Step> steps,
    List<String> mountPoints) {

  public Underway {
    requireNonNull(node);
    requireNonNull(event);
    requireNonNull(startedAt);
    requireNonNull(notice);
    requireNonNull(scheduler);
    steps = List.copyOf(steps);
    mountPoints = List.copyOf(mountPoints);
  }

  public static Underway of(
      Event event, EventRecord.NodeNames node, NoticeGiven notice, ReleaseReport release) {
    List<Step> steps = new ArrayList<>(release.steps());
    List<String> mountPoints = new ArrayList<>();
    for (FileSystemReport part : release.fileSystems()) {
      steps.addAll(part.steps());
      mountPoints.add(part.label());
    }
    return new Underway(
        node,
        event,
        release.startedAt(),
        release.durationMs(),
        notice,
        release.scheduler(),
        steps,
        mountPoints);
  }

  /** The same as its record's will be. */
  public String key() {
    return EventRecord.key(node, event, startedAt);
  }
}
