package lustreguard.summary;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import lustreguard.record.Closure;
import lustreguard.record.EventRecord;
import lustreguard.record.FileSystemReport;
import lustreguard.record.NoticeGiven;
import lustreguard.record.Step;
import lustreguard.record.Underway;
import lustreguard.record.Victim;
import lustreguard.report.NodeNote;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * One node's going, as much of it as a report needs: a folder may hold very many.
 *
 * @param key what its notes are called
 * @param file where it is told, within the folder
 * @param cause the event's type, "Shutdown", or "" if the node said nothing
 * @param at when the release began, or a silent node was last heard of
 * @param durationMs of an unfinished release, as far as it is known
 * @param rehearsal "dry run", "simulated" or ""
 * @param steps one of each name, spanning the file systems'
 * @param users those of the jobs and of the processes that were ended
 * @param killed the processes that outlasted their grace
 * @param detail why it was not released, or what else is known
 */
record Departure(
    String key,
    String file,
    EventRecord.NodeNames node,
    Fate fate,
    String cause,
    Instant at,
    long durationMs,
    NoticeGiven notice,
    long abandonedBytes,
    String rehearsal,
    Closure scheduler,
    List<Step> steps,
    List<String> users,
    int killed,
    String detail) {
  static final String DRY_RUN = "dry run";

  private static final Instant EARLIEST = Instant.parse("2000-01-01T00:00:00Z");
  private static final Instant LATEST = Instant.parse("2200-01-01T00:00:00Z");
  private static final long LONGEST_MS = Duration.ofDays(366).toMillis();
  private static final long MOST_BYTES = 1L << 46;
  private static final int MOST_STEPS = 12;
  private static final int MOST_USERS = 50;
  private static final int LONGEST_NAME = 100;

  /** Refuses figures that no agent could have measured, since sums and scales are made of them. */
  Departure {
    requirePossible(at);
    requirePossible(durationMs);
    for (Step step : steps) {
      requirePossible(step.startMs());
      requirePossible(step.durationMs());
    }
    notice =
        new NoticeGiven(
            bounded(notice.givenMs()),
            bounded(notice.deadlineMs()),
            bounded(notice.graceMs()),
            notice.graceAuto());
    abandonedBytes = Math.max(0, Math.min(abandonedBytes, MOST_BYTES));
    cause = word(cause);
    detail = Text.shorten(detail, 500);
  }

  /** For a figure that cannot be true. */
  static final class Impossible extends IllegalArgumentException {
    Impossible(String what) {
      super("it has an impossible " + what);
    }
  }

  static void requirePossible(Instant time) {
    if (time.isBefore(EARLIEST) || time.isAfter(LATEST)) {
      throw new Impossible("date");
    }
  }

  private static void requirePossible(long millis) {
    if (millis < 0 || millis > LONGEST_MS) {
      throw new Impossible("duration");
    }
  }

  private static @Nullable Long bounded(@Nullable Long millis) {
    return millis == null ? null : Math.max(0, Math.min(millis, LONGEST_MS));
  }

  /** The few words that recur in every record are kept once. */
  private static String word(String text) {
    return Text.shorten(text, LONGEST_NAME).intern();
  }

  static Departure of(String file, EventRecord record) {
    List<Step> steps = new ArrayList<>(record.steps());
    List<Victim> victims = new ArrayList<>();
    List<String> reasons = new ArrayList<>();
    for (FileSystemReport part : record.fileSystems()) {
      steps.addAll(part.steps());
      victims.addAll(part.victims());
      reasons.addAll(part.reasons());
    }
    if (record.fileSystems().isEmpty()) {
      reasons.add(
          record.outcome().isGone()
              ? "no guarded file system was mounted"
              : "what is mounted could not be read");
    }
    return new Departure(
        record.key(),
        file,
        bounded(record.node()),
        Fate.of(record.outcome()),
        record.event().type(),
        record.startedAt(),
        record.durationMs(),
        record.notice(),
        record.abandonedBytes(),
        record.dryRun() ? DRY_RUN : record.rehearsal() ? "simulated" : "",
        bounded(record.scheduler()),
        spans(steps),
        users(record.scheduler(), victims),
        (int) victims.stream().filter(Victim::wasKilled).map(Victim::pid).distinct().count(),
        String.join("; ", reasons));
  }

  static Departure unfinished(String file, Underway release) {
    List<Step> steps = spans(release.steps());
    String when =
        release.elapsedMs() < 500
            ? "as the release began"
            : Words.duration(release.elapsedMs())
                + " into the release"
                + (isInGrace(steps) ? ", in the grace period" : ", after the grace period");
    return new Departure(
        release.key(),
        file,
        bounded(release.node()),
        Fate.UNFINISHED,
        release.event().type(),
        release.startedAt(),
        release.elapsedMs(),
        release.notice(),
        0,
        release.event().isSimulated() ? "simulated" : "",
        bounded(release.scheduler()),
        steps,
        users(release.scheduler(), List.of()),
        0,
        "last heard of " + when);
  }

  static Departure silent(String file, NodeNote note, Fate fate, String detail) {
    return new Departure(
        note.key(),
        file,
        bounded(note.node()),
        fate,
        "",
        note.seenAt(),
        0,
        NoticeGiven.UNKNOWN,
        0,
        "",
        Closure.NONE,
        List.of(),
        List.of(),
        0,
        detail);
  }

  Departure adding(String remark) {
    return new Departure(
        key,
        file,
        node,
        fate,
        cause,
        at,
        durationMs,
        notice,
        abandonedBytes,
        rehearsal,
        scheduler,
        steps,
        users,
        killed,
        detail + "; " + remark);
  }

  static EventRecord.NodeNames bounded(EventRecord.NodeNames node) {
    return new EventRecord.NodeNames(
        Text.shorten(node.vmName(), LONGEST_NAME),
        Text.shorten(node.nodeName(), LONGEST_NAME),
        Text.shorten(node.vmId(), LONGEST_NAME),
        word(node.vmSize()),
        word(node.cluster()),
        word(node.nodeArray()),
        Text.shorten(node.bootId(), LONGEST_NAME));
  }

  private static Closure bounded(Closure closure) {
    List<Closure.Job> jobs = new ArrayList<>();
    for (Closure.Job job : closure.jobs()) {
      jobs.add(
          new Closure.Job(
              Text.shorten(job.id(), LONGEST_NAME),
              job.requeued(),
              word(job.user()),
              job.name(),
              job.arrayId(),
              word(job.warning()),
              word(job.fate()),
              word(job.successor())));
    }
    return new Closure(
        word(closure.name()),
        closure.closed(),
        Text.shorten(requireNonNullElse(closure.note(), ""), 300),
        jobs);
  }

  private static List<Step> spans(List<Step> steps) {
    Map<String, Step> byName = new LinkedHashMap<>();
    for (Step step : steps) {
      String name = word(step.name());
      Step other = byName.getOrDefault(name, step);
      long start = Math.min(step.startMs(), other.startMs());
      byName.put(name, new Step(name, start, Math.max(step.endMs(), other.endMs()) - start));
    }
    return byName.values().stream()
        .limit(MOST_STEPS)
        .sorted(Comparator.comparingLong(Step::startMs))
        .toList();
  }

  private static List<String> users(Closure scheduler, List<Victim> victims) {
    return Stream.concat(
            scheduler.jobs().stream().map(Closure.Job::user), victims.stream().map(Victim::user))
        .filter(user -> !user.isEmpty())
        .distinct()
        .limit(MOST_USERS)
        .map(Departure::word)
        .toList();
  }

  private static boolean isInGrace(List<Step> steps) {
    return steps.stream().noneMatch(step -> step.name().equals("ask"));
  }

  /** Whether its next note, at twice the age of the last, was due within the grace period too. */
  boolean diedInGrace() {
    return fate == Fate.UNFINISHED
        && durationMs >= 500
        && isInGrace(steps)
        && durationMs * 2 <= requireNonNullElse(notice.graceMs(), 0L);
  }

  /** The step that the grace period is spent in. */
  Optional<Step> ask() {
    return steps.stream().filter(step -> step.name().equals("ask")).findFirst();
  }

  boolean isRehearsal() {
    return !rehearsal.isEmpty();
  }

  boolean hadTrouble() {
    return fate != Fate.RELEASED || abandonedBytes > 0;
  }

  boolean hadNoNotice() {
    return Long.valueOf(0).equals(notice.givenMs());
  }

  /** What was left of the notice at the end, if it had one and the release ended. */
  OptionalLong spareMs() {
    Long deadline = notice.deadlineMs();
    return deadline == null || hadNoNotice() || !fate.isGone()
        ? OptionalLong.empty()
        : OptionalLong.of(deadline - durationMs);
  }

  Instant end() {
    return at.plusMillis(durationMs);
  }

  /** The scheduler's name, which people know it by, and then Azure's. */
  String name() {
    return node.nodeName().isEmpty() || node.nodeName().equalsIgnoreCase(node.vmName())
        ? node.vmName()
        : node.nodeName() + " (" + node.vmName() + ")";
  }

  /** The same for all that one boot of one VM wrote. */
  static String boot(EventRecord.NodeNames node) {
    return node.vmName().toLowerCase(Locale.ROOT) + " " + node.bootId();
  }
}
