package lustreguard.summary;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import lustreguard.record.Step;
import lustreguard.report.NodeNote;
import lustreguard.text.Text;
import lustreguard.time.Budget;

/** What to change. Each piece states the figures that call for it, and without them is left out. */
final class Advice {
  private static final long RESERVE_MS = Budget.RESERVE.toMillis();

  /** Fewer cases than this are chance, unless they did harm. */
  private static final int PATTERN = 3;

  private final Summary summary;
  private final List<String> pieces = new ArrayList<>();

  private Advice(Summary summary) {
    this.summary = summary;
  }

  static List<String> on(Summary summary) {
    Advice advice = new Advice(summary);
    advice.silence();
    advice.abandoned();
    advice.grace("Preempt", "grace-preempt");
    advice.grace("Terminate", "grace");
    advice.held();
    advice.scheduler();
    advice.repeats();
    return advice.pieces;
  }

  private void silence() {
    List<Departure> vanished = summary.with(Fate.VANISHED);
    if (vanished.size() >= PATTERN && summary.running() == 0 && fellSilentLast(vanished)) {
      pieces.add(
          "Every vanished node fell silent as the last file was written. If the share is down, or this folder is a copy, they may be alive: give --as-of the time when it was last written to.");
    }
    int sudden =
        summary
            .where(one -> (one.fate().isSilent() || one.hadNoNotice()) && one.hadTrouble())
            .size();
    if (sudden > 0) {
      pieces.add(
          share(sudden, summary.departures().size(), "node")
              + " went with no notice and no clean release. Only the shield softens that: by default it"
              + " is on for Spot VMs alone, and with lock-age it leaves fewer locks to wait for.");
    }
  }

  private boolean fellSilentLast(List<Departure> vanished) {
    Instant last = summary.departures().get(summary.departures().size() - 1).at();
    return vanished.get(0).at().plus(NodeNote.SILENT_AFTER).isAfter(last);
  }

  private void abandoned() {
    List<Departure> nodes = summary.gaveUpData();
    if (!nodes.isEmpty()) {
      List<String> jobs = HitJob.among(nodes).stream().map(hit -> HitJob.label(hit.job())).toList();
      pieces.add(
          Words.count(nodes.size(), "node")
              + " gave up "
              + Text.bytes(summary.abandonedBytes())
              + " of unwritten data, so files that were being written there may have holes. "
              + (jobs.isEmpty()
                  ? ""
                  : "Tell whoever owns "
                      + (jobs.size() == 1 ? "job " : "jobs ")
                      + Words.some(jobs, 5)
                      + ": --job lists the files. ")
              + "A shorter flush-interval leaves less to write at the notice.");
    }
  }

  private void grace(String cause, String setting) {
    List<Departure> all =
        summary.where(one -> one.cause().equalsIgnoreCase(cause) && given(one) > 0);
    autoGrace(cause, setting, all.stream().filter(Advice::hadAutoGrace).toList());
    setGrace(cause, setting, all.stream().filter(one -> !hadAutoGrace(one)).toList());
  }

  private static boolean hadAutoGrace(Departure one) {
    return Boolean.TRUE.equals(one.notice().graceAuto());
  }

  /** It fits itself to each notice. Its one cost is a VM that goes before its time. */
  private void autoGrace(String cause, String setting, List<Departure> noticed) {
    List<Departure> died = noticed.stream().filter(Advice::diedInALongGrace).toList();
    if (!died.isEmpty()) {
      pieces.add(
          "On "
              + share(died.size(), noticed.size(), cause)
              + " the node fell silent while jobs were still saving, with the file system mounted. "
              + setting
              + " = "
              + requireNonNullElse(died.get(0).notice().graceMs(), 0L) / 1000
              + "s, in place of auto, unmounts sooner and cuts such saves short.");
    }
  }

  /** Its next note, at twice the age of the last, was due before the reserve too. */
  private static boolean diedInALongGrace(Departure one) {
    return one.fate() == Fate.UNFINISHED
        && one.ask().isEmpty()
        && one.durationMs() > requireNonNullElse(one.notice().graceMs(), 0L)
        && one.durationMs() * 2 + RESERVE_MS <= given(one);
  }

  private void setGrace(String cause, String setting, List<Departure> noticed) {
    List<Departure> cut = noticed.stream().filter(Advice::wasCutShort).toList();
    long died = noticed.stream().filter(Departure::diedInGrace).count();
    if (cut.stream().anyMatch(Advice::ranOutOfTime)
        || (cut.size() >= PATTERN && cut.size() * 10L >= noticed.size())) {
      long shortest = cut.stream().mapToLong(Advice::given).min().orElseThrow();
      pieces.add(
          setting
              + valueIn(cut)
              + " is too long for the notices seen: on "
              + share(cut.size(), noticed.size(), cause)
              + " it did not fit beside the "
              + Words.duration(RESERVE_MS)
              + " that are kept for the release. The shortest of those notices was "
              + Words.duration(shortest)
              + ", which "
              + setting
              + " = "
              + Math.max(0, shortest - RESERVE_MS) / 1000
              + "s would have fitted.");
    } else if (died > 0) {
      pieces.add(
          "On "
              + share(died, noticed.size(), cause)
              + " the node fell silent during the grace period, with the file system still mounted. A shorter "
              + setting
              + valueIn(noticed)
              + " unmounts sooner.");
    } else {
      roomForGrace(cause, setting, noticed);
    }
  }

  /** Only if every notice had the room, and nothing went wrong. */
  private void roomForGrace(String cause, String setting, List<Departure> noticed) {
    List<Departure> killing =
        noticed.stream().filter(one -> one.killed() > 0 && waited(one) >= 1000).toList();
    long roomMs =
        noticed.stream().mapToLong(one -> one.spareMs().orElse(0)).min().orElse(0) - RESERVE_MS;
    if (killing.size() >= PATTERN
        && killing.size() * 4L >= noticed.size()
        && roomMs >= RESERVE_MS
        && noticed.stream().noneMatch(Departure::hadTrouble)) {
      pieces.add(
          "On "
              + share(killing.size(), noticed.size(), cause)
              + " a process outlasted the grace period and was killed, yet every release had "
              + Words.duration(roomMs + RESERVE_MS)
              + " or more to spare. If those jobs save their work on SIGTERM, "
              + setting
              + valueIn(killing)
              + " could be up to "
              + roomMs / 1000
              + " s longer, or auto, which waits only for those that do.");
    }
  }

  /** A notice within the reserve has room for no grace at all, so says nothing of its length. */
  private static boolean wasCutShort(Departure one) {
    Long grace = one.notice().graceMs();
    if (grace != null && given(one) > RESERVE_MS + 1000 && grace + RESERVE_MS > given(one)) {
      return true;
    }
    long deadline = requireNonNullElse(one.notice().deadlineMs(), given(one));
    return waited(one) >= 1000 && one.ask().orElseThrow().endMs() + RESERVE_MS + 100 >= deadline;
  }

  private static boolean ranOutOfTime(Departure one) {
    return one.abandonedBytes() > 0 || one.fate() == Fate.UNFINISHED || one.spareMs().orElse(0) < 0;
  }

  private static long given(Departure one) {
    return requireNonNullElse(one.notice().givenMs(), 0L);
  }

  private static long waited(Departure one) {
    return one.ask().map(Step::durationMs).orElse(0L);
  }

  /** " (20 s)", as the latest of them had it. */
  private static String valueIn(List<Departure> departures) {
    Long grace = departures.get(departures.size() - 1).notice().graceMs();
    return grace == null ? "" : " (" + Words.duration(grace) + ")";
  }

  private void held() {
    int held = summary.with(Fate.HELD).size() + summary.with(Fate.LOCKS_DROPPED).size();
    if (held > 0) {
      pieces.add(
          "Something kept the file system in the kernel on "
              + Words.count(held, "node")
              + ". On a node with the same work, \"lustre-guard release --dry-run\" lists the holders that the agent can see.");
    }
    int unanswered =
        summary.where(one -> one.fate() == Fate.UNCONFIRMED && one.abandonedBytes() == 0).size();
    if (unanswered > 0) {
      pieces.add(
          Words.count(unanswered, "node")
              + " could not confirm the disconnect. Look at the Lustre servers' health at "
              + (unanswered == 1 ? "that time." : "those times."));
    }
  }

  private void scheduler() {
    List<Departure> open =
        summary.where(
            one ->
                one.fate().hasRecord()
                    && !one.scheduler().closed()
                    && !one.scheduler().name().equals("none")
                    && !one.scheduler().note().isEmpty());
    if (!open.isEmpty()) {
      String note =
          Summary.tally(open.stream().map(one -> one.scheduler().note()))
              .keySet()
              .iterator()
              .next();
      pieces.add(
          "The scheduler was not told of "
              + Words.count(open.size(), "node")
              + ", so the jobs there may have waited for its own timeout. The commonest reason: "
              + Text.quote(note)
              + ".");
    }
  }

  private void repeats() {
    List<String> jobs =
        summary.jobs().stream()
            .filter(hit -> hit.times() >= PATTERN)
            .map(hit -> HitJob.label(hit.job()))
            .toList();
    if (!jobs.isEmpty()) {
      pieces.add(
          (jobs.size() == 1 ? "Job " : "Jobs ")
              + Words.some(jobs, 5)
              + " "
              + Words.were(jobs.size())
              + " hit "
              + PATTERN
              + " times or more. Such work should write checkpoints, or run on regular VMs.");
    }
  }

  /** "2 of 40 nodes". */
  private static String share(long part, long whole, String noun) {
    return Words.number(part) + " of " + Words.count(whole, noun);
  }
}
