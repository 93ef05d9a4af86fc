package lustreguard.report;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import lustreguard.publish.Activity;
import lustreguard.record.EventRecord;
import lustreguard.record.FileSystemReport;
import lustreguard.record.NoticeGiven;
import lustreguard.record.Step;
import lustreguard.record.Underway;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * How a {@link NodeExit} went.
 *
 * @param durationMs of an unfinished release, as far as it is known
 * @param steps one of each name, spanning the file systems'
 * @param unwrittenBytes what a silent node had at its last note; null if that is not known
 * @param detail why it was not released, or what else is known
 */
record EvictionTimeline(
    long durationMs,
    NoticeGiven notice,
    List<Step> steps,
    long abandonedBytes,
    @Nullable Long unwrittenBytes,
    String detail) {
  private static final int MOST_STEPS = 12;
  private static final long FIRST_NOTE_MS = 500;

  EvictionTimeline {
    Bounds.requirePossible(durationMs);
    for (Step step : steps) {
      Bounds.requirePossible(step.startMs());
      Bounds.requirePossible(step.durationMs());
    }
    notice = Bounds.of(notice);
    abandonedBytes = Bounds.bytes(abandonedBytes);
    detail = Text.shorten(detail, 500);
  }

  static EvictionTimeline of(EventRecord record) {
    List<Step> steps = new ArrayList<>(record.steps());
    List<String> reasons = new ArrayList<>();
    for (FileSystemReport part : record.fileSystems()) {
      steps.addAll(part.steps());
      reasons.addAll(part.reasons());
    }
    if (record.fileSystems().isEmpty()) {
      reasons.add(
          record.outcome().isGone()
              ? "no guarded file system was mounted"
              : "what is mounted could not be read");
    }
    return new EvictionTimeline(
        record.durationMs(),
        record.notice(),
        spans(steps),
        record.abandonedBytes(),
        null,
        reasons.isEmpty() ? "" : String.join("; ", reasons));
  }

  static EvictionTimeline of(Underway release, boolean mayBeRunning) {
    List<Step> steps = spans(release.steps());
    String when =
        release.elapsedMs() < FIRST_NOTE_MS
            ? "as the release began"
            : Words.duration(release.elapsedMs())
                + " into the release"
                + (step(steps, "ask").isEmpty()
                    ? ", in the grace period"
                    : ", after the grace period");
    return new EvictionTimeline(
        release.elapsedMs(),
        release.notice(),
        steps,
        0,
        null,
        "last heard of " + when + (mayBeRunning ? "; it may still be running" : ""));
  }

  static EvictionTimeline ofSilence(Activity last, String detail) {
    List<String> parts = new ArrayList<>();
    if (last.jobs() == null) {
      parts.add("its jobs are not known");
    } else if (!last.knownJobs().isEmpty()) {
      parts.add(Words.jobs(last.knownJobs()));
    }
    Long unwritten = last.unwrittenBytes();
    Long locks = last.lockedObjects();
    if (unwritten != null && locks != null) {
      parts.add(
          Text.bytes(Bounds.bytes(unwritten)) + " unwritten, and " + Words.count(locks, "lock"));
    }
    parts.add(detail);
    return new EvictionTimeline(
        0, NoticeGiven.UNKNOWN, List.of(), 0, unwritten, String.join("; ", parts));
  }

  private static List<Step> spans(List<Step> steps) {
    Map<String, Step> byName = new LinkedHashMap<>();
    for (Step step : steps) {
      String name = Bounds.word(step.name());
      Step other = byName.getOrDefault(name, step);
      long start = Math.min(step.startMs(), other.startMs());
      byName.put(name, new Step(name, start, Math.max(step.endMs(), other.endMs()) - start));
    }
    return byName.values().stream()
        .limit(MOST_STEPS)
        .sorted(Comparator.comparingLong(Step::startMs))
        .toList();
  }

  private static Optional<Step> step(List<Step> steps, String name) {
    return steps.stream().filter(step -> step.name().equals(name)).findFirst();
  }

  /** The step that the grace period is spent in, once it is over. */
  Optional<Step> ask() {
    return step(steps, "ask");
  }

  long warningMs() {
    return step(steps, "warning").map(Step::durationMs).orElse(0L);
  }

  /**
   * For one that never ended: whether its next note, at twice the age of the last, was due within
   * the grace too.
   */
  boolean endsInGrace() {
    return durationMs >= FIRST_NOTE_MS
        && ask().isEmpty()
        && durationMs * 2 <= requireNonNullElse(notice.graceMs(), 0L);
  }
}
