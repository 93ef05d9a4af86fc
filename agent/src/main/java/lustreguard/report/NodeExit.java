package lustreguard.report;

import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import lustreguard.publish.NodeNote;
import lustreguard.record.EventRecord;
import lustreguard.record.NoticeGiven;
import lustreguard.record.SchedulerReport;
import lustreguard.record.Trouble;
import lustreguard.record.Underway;
import org.jspecify.annotations.Nullable;

/**
 * One node's going, as much of it as a report needs: a folder may hold very many.
 *
 * @param key what its notes are called
 * @param file where it is told, within the folder
 * @param cause the event's type, "Shutdown", or "" if the node said nothing
 * @param at when the release began, or a silent node was last heard of
 * @param rehearsal "dry run", "simulated" or ""
 * @param restored the event was cancelled, and the node put back to work
 */
record NodeExit(
    String key,
    String file,
    EventRecord.NodeNames node,
    Fate fate,
    String cause,
    Instant at,
    @Nullable Long uptimeMs,
    String rehearsal,
    EvictionTimeline course,
    SchedulerReport scheduler,
    Signalled processes,
    Set<Trouble> troubles,
    boolean restored) {
  static final String DRY_RUN = "dry run";

  private static final String SIMULATED = "simulated";

  NodeExit {
    Bounds.requirePossible(at);
    cause = Bounds.word(cause);
    troubles = Set.copyOf(troubles);
  }

  static NodeExit of(String file, EventRecord record, boolean restored) {
    return new NodeExit(
        record.key(),
        file,
        Bounds.of(record.node()),
        Fate.of(record.outcome()),
        record.event().type(),
        record.startedAt(),
        Bounds.millis(record.uptimeMs()),
        record.dryRun() ? DRY_RUN : record.rehearsal() ? SIMULATED : "",
        EvictionTimeline.of(record),
        Bounds.of(record.scheduler()),
        Signalled.of(record.release().victims()),
        record.troubles(),
        restored);
  }

  static NodeExit unfinished(String file, Underway release, boolean mayBeRunning) {
    return new NodeExit(
        release.key(),
        file,
        Bounds.of(release.node()),
        Fate.UNFINISHED,
        release.event().type(),
        release.startedAt(),
        null,
        release.event().isSimulated() ? SIMULATED : "",
        EvictionTimeline.of(release, mayBeRunning),
        Bounds.of(release.scheduler()),
        Signalled.NONE,
        Set.of(Trouble.NOT_RELEASED),
        false);
  }

  static NodeExit silent(String file, NodeNote note, Fate fate, String detail) {
    return new NodeExit(
        note.key(),
        file,
        Bounds.of(note.node()),
        fate,
        "",
        note.seenAt(),
        Bounds.millis(note.uptimeMs()),
        "",
        EvictionTimeline.ofSilence(note.activity(), detail),
        Bounds.of(new SchedulerReport("none", false, "", note.activity().knownJobs())),
        Signalled.NONE,
        fate == Fate.IDLE ? Set.of() : Set.of(Trouble.NOT_RELEASED),
        false);
  }

  /** With only these of its jobs and processes, and so without the others' saves. */
  NodeExit narrowed(List<SchedulerReport.Job> jobs, Signalled own) {
    Set<Trouble> left = new HashSet<>(troubles);
    if (!Trouble.isAnySaveCutShort(jobs, own.savers())) {
      left.remove(Trouble.SAVE_CUT_SHORT);
    }
    SchedulerReport some =
        new SchedulerReport(scheduler.name(), scheduler.closed(), scheduler.note(), jobs);
    return new NodeExit(
        key, file, node, fate, cause, at, uptimeMs, rehearsal, course, some, own, left, restored);
  }

  long durationMs() {
    return course.durationMs();
  }

  NoticeGiven notice() {
    return course.notice();
  }

  long abandonedBytes() {
    return course.abandonedBytes();
  }

  boolean isRehearsal() {
    return !rehearsal.isEmpty();
  }

  boolean hadTrouble() {
    return !troubles.isEmpty();
  }

  boolean had(Trouble trouble) {
    return troubles.contains(trouble);
  }

  boolean mayHaveLostData() {
    return had(Trouble.NOT_RELEASED) || had(Trouble.GAVE_UP_DATA);
  }

  boolean hadNoNotice() {
    return Long.valueOf(0).equals(notice().givenMs());
  }

  /** The worst that there is to say of it, in a word or two. */
  String outcome() {
    if (had(Trouble.GAVE_UP_DATA)) {
      return "gave up data";
    }
    if (fate != Fate.RELEASED || !hadTrouble()) {
      return fate.toString();
    }
    return had(Trouble.LATE) ? "late" : "save cut short";
  }

  /** What was left of the notice at the end, if it had one and the release ended. */
  OptionalLong spareMs() {
    return fate.isGone() ? notice().spareAfter(durationMs()) : OptionalLong.empty();
  }

  Instant end() {
    return at.plusMillis(durationMs());
  }

  /** A silent node went at some time before its next note was due. */
  Instant lastPossible() {
    return fate.isSilent() ? at.plus(NodeNote.RENEWED_EVERY) : end();
  }

  /** Those of the jobs, and of the processes that were ended. */
  List<String> users() {
    return Stream.concat(
            scheduler.jobs().stream().map(SchedulerReport.Job::user), processes.users().stream())
        .filter(user -> !user.isEmpty())
        .distinct()
        .toList();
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
