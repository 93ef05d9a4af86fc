package lustreguard.report;

import static java.util.Objects.requireNonNullElse;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import lustreguard.record.Trouble;
import lustreguard.time.NoticeTimes;

/** What to make of one type of event's grace. Where a save was cut short, it never advises less. */
record GraceAdvice(String cause, String setting, List<NodeExit> all) {
  private static final long RESERVE_MS = NoticeTimes.RESERVE.toMillis();
  // A warning is cut so that the grace just fits, give or take the scheduler's answers.
  private static final long SLACK_MS = 1000;

  static List<String> on(Summary summary) {
    return Stream.of(
            of(summary, "Preempt", "grace-preempt"),
            of(summary, "Terminate", "grace"),
            of(summary, "Shutdown", "grace"))
        .flatMap(GraceAdvice::fragments)
        .toList();
  }

  private static GraceAdvice of(Summary summary, String cause, String setting) {
    return new GraceAdvice(
        cause, setting, summary.where(one -> one.cause().equalsIgnoreCase(cause)));
  }

  private Stream<String> fragments() {
    List<NodeExit> cut = where(all, one -> one.had(Trouble.SAVE_CUT_SHORT));
    if (!cut.isEmpty()) {
      return Stream.concat(
          onCutSaves(
              where(cut, one -> !isAuto(one) && given(one) > 0),
              setting + " = auto gives a process that is saving the rest of the notice.")
              .stream(),
          onCutSaves(
              where(cut, one -> isAuto(one) || given(one) == 0),
              cause.equals("Shutdown")
                  ? "A shutdown gives no notice to share out: a longer grace helps, up to the unit's limit."
                  : cause.equals("Preempt")
                      ? "Those saves need more than the notice has. Make them smaller, or write checkpoints at intervals."
                      : "Those saves had stopped writing, or need more than the notice has. Set a longer grace, or a longer TerminateNotificationTimeout.")
              .stream());
    }
    List<NodeExit> noticed = where(all, one -> given(one) > 0);
    return Stream.concat(
        onAuto(where(noticed, GraceAdvice::isAuto)).stream(),
        onASetTime(where(noticed, one -> !isAuto(one))).stream());
  }

  private Optional<String> onCutSaves(List<NodeExit> cut, String cure) {
    return cut.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "On "
                + Advice.share(cut.size(), all.size(), cause)
                + " a save was cut short, with "
                + setting
                + Words.grace(cut.get(cut.size() - 1)).map(" at "::concat).orElse("")
                + ". "
                + cure);
  }

  /** It fits itself to each notice. Its one cost is a VM that goes before its time. */
  private Optional<String> onAuto(List<NodeExit> noticed) {
    List<NodeExit> died = where(noticed, GraceAdvice::diedInALongGrace);
    return died.stream()
        .findFirst()
        .map(
            first ->
                "On "
                    + Advice.share(died.size(), noticed.size(), cause)
                    + " the node fell silent while jobs were still saving, with the file system mounted. "
                    + setting
                    + " = "
                    + grace(first) / 1000
                    + "s, in place of auto, unmounts sooner and cuts such saves short.");
  }

  /** Its next note, at twice the age of the last, was due before the reserve too. */
  private static boolean diedInALongGrace(NodeExit one) {
    return one.fate() == Fate.UNFINISHED
        && one.course().ask().isEmpty()
        && !isInItsWarning(one)
        && one.durationMs() > one.course().warningMs() + grace(one)
        && one.durationMs() * 2 + RESERVE_MS <= given(one);
  }

  /** That time is grace-checkpoint's. */
  private static boolean isInItsWarning(NodeExit one) {
    return one.course().warningMs() == 0
        && one.scheduler().jobs().stream().anyMatch(job -> !job.warning().isEmpty());
  }

  private Optional<String> onASetTime(List<NodeExit> noticed) {
    List<NodeExit> tight = where(noticed, GraceAdvice::didNotFit);
    boolean didHarm = tight.stream().anyMatch(GraceAdvice::ranOutOfTime);
    // A record with no fates does not say whether those that were killed were saving.
    boolean mayHaveCutSaves = tight.stream().anyMatch(GraceAdvice::mayHaveKilledASaver);
    if (!mayHaveCutSaves
        && (didHarm || (tight.size() >= Advice.PATTERN && tight.size() * 10L >= noticed.size()))) {
      return Optional.of(tooLong(tight, noticed));
    }
    long died =
        noticed.stream()
            .filter(
                one ->
                    one.fate() == Fate.UNFINISHED
                        && one.course().endsInGrace()
                        && !isInItsWarning(one))
            .count();
    if (died > 0 && noticed.stream().noneMatch(GraceAdvice::mayHaveKilledASaver)) {
      return Optional.of(
          "On "
              + Advice.share(died, noticed.size(), cause)
              + " the node fell silent during the grace period, with the file system still mounted. A shorter "
              + setting
              + valueIn(noticed)
              + " unmounts sooner.");
    }
    return onRoom(noticed);
  }

  private String tooLong(List<NodeExit> tight, List<NodeExit> noticed) {
    NodeExit worst = Collections.min(tight, Comparator.comparingLong(GraceAdvice::room));
    long warning = worst.course().warningMs();
    return setting
        + valueIn(tight)
        + " is too long for the notices seen: on "
        + Advice.share(tight.size(), noticed.size(), cause)
        + " it did not fit beside the "
        + Words.duration(RESERVE_MS)
        + " that are kept for the release. The tightest notice was "
        + Words.duration(given(worst))
        + (warning == 0 ? "" : ", with " + Words.duration(warning) + " spent on the jobs' warning")
        + ", which "
        + setting
        + " = "
        + Math.max(0, room(worst)) / 1000
        + "s would have fitted. auto, the default, fits itself to each.";
  }

  /** Only if every notice had the room, and nothing went wrong. */
  private Optional<String> onRoom(List<NodeExit> noticed) {
    List<NodeExit> killing = where(noticed, GraceAdvice::mayHaveKilledASaver);
    long roomMs =
        noticed.stream().mapToLong(one -> one.spareMs().orElse(0)).min().orElse(0) - RESERVE_MS;
    if (killing.size() < Advice.PATTERN
        || killing.size() * 4L < noticed.size()
        || roomMs < RESERVE_MS
        || noticed.stream().anyMatch(NodeExit::hadTrouble)) {
      return Optional.empty();
    }
    return Optional.of(
        "On "
            + Advice.share(killing.size(), noticed.size(), cause)
            + " a process outlasted the grace period and was killed, yet every release had "
            + Words.duration(roomMs + RESERVE_MS)
            + " or more to spare. If those jobs save their work on SIGTERM, "
            + setting
            + valueIn(killing)
            + " could be up to "
            + roomMs / 1000
            + " s longer, or auto, which waits only for those that do.");
  }

  private static boolean mayHaveKilledASaver(NodeExit one) {
    return one.processes().killed() > 0
        && !one.processes().hasFates()
        && one.course().ask().filter(ask -> ask.durationMs() >= 1000).isPresent();
  }

  /** A notice within the reserve has room for no grace at all, so says nothing of its length. */
  private static boolean didNotFit(NodeExit one) {
    return given(one) > RESERVE_MS + SLACK_MS
        && grace(one) > room(one) + (one.course().warningMs() > 0 ? SLACK_MS : 0);
  }

  private static long room(NodeExit one) {
    return given(one) - RESERVE_MS - one.course().warningMs();
  }

  private static boolean ranOutOfTime(NodeExit one) {
    return one.had(Trouble.GAVE_UP_DATA) || one.had(Trouble.LATE) || one.fate() == Fate.UNFINISHED;
  }

  private static boolean isAuto(NodeExit one) {
    return Boolean.TRUE.equals(one.notice().graceAuto());
  }

  private static long given(NodeExit one) {
    return requireNonNullElse(one.notice().givenMs(), 0L);
  }

  private static long grace(NodeExit one) {
    return requireNonNullElse(one.notice().graceMs(), 0L);
  }

  /** " (20 s)", as the latest of them had it. */
  private static String valueIn(List<NodeExit> exits) {
    return Words.grace(exits.get(exits.size() - 1)).map(it -> " (" + it + ")").orElse("");
  }

  private static List<NodeExit> where(List<NodeExit> some, Predicate<NodeExit> test) {
    return some.stream().filter(test).toList();
  }
}
