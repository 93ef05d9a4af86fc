package lustreguard.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import lustreguard.linux.Disposition;
import lustreguard.linux.ProcessId;
import lustreguard.linux.RelatedProcess;
import lustreguard.linux.SignalTarget;
import lustreguard.time.Budget;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Probe;
import org.jspecify.annotations.Nullable;

/**
 * Watches the processes that have outlived their SIGTERM, and says which of them are saving and
 * still have time. Where all simply die, it looks at nothing.
 */
public final class SaveWatch {
  private static final Duration FIRST_SURVEY = Duration.ofMillis(500);
  private static final Duration BETWEEN_SURVEYS = Duration.ofMillis(200);
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  /**
   * One look at them.
   *
   * @param targets what those that have yet to show a handler do with SIGTERM
   */
  record Survey(
      List<RelatedProcess> relatives, Set<ProcessId> ended, Map<ProcessId, SignalTarget> targets) {}

  private final JobActions actions;
  private final Budget budget;
  private final SignalledProcesses signalled;
  private final SaverFamilies families;
  private final Probe<Survey> probe = new Probe<>();
  private @Nullable Moment nextSurvey;
  private @Nullable Moment surveyedAt;
  private boolean hasFailed;
  // The jobs that have a process which is saving, and has time.
  private Set<String> savingJobs = Set.of();
  private Moment now;

  SaveWatch(JobActions actions, Budget budget, SignalledProcesses signalled, Moment now) {
    this.now = now;
    this.actions = actions;
    this.budget = budget;
    this.signalled = signalled;
    families = new SaverFamilies(signalled);
  }

  /** Before anything asks it in a turn. */
  void advance(Tick tick, boolean isGraceOver) {
    now = tick.now();
    probe.take().ifPresent(this::accept);
    List<SignalledProcess> withTime =
        Stream.concat(
                signalled.all().stream().filter(SignalledProcess::isSaving),
                families.withWritingOffspring(now))
            .filter(this::hasTime)
            .toList();
    savingJobs = withTime.stream().map(saver -> saver.job).collect(toSet());
    withTime.forEach(saver -> tick.wakeAt(endFor(saver)));
    if (!withTime.isEmpty()
        || (!isGraceOver && signalled.all().stream().anyMatch(SaveWatch::mayBeSaving))) {
      nextSurvey = requireNonNullElse(nextSurvey, now.plus(FIRST_SURVEY));
      if (tick.hasReached(nextSurvey)) {
        probe.ask(tick, this::survey);
      }
    }
  }

  private static boolean mayBeSaving(SignalledProcess process) {
    return process.isAwaited() && process.disposition != Disposition.IGNORED;
  }

  private Call<Survey> survey() {
    Set<ProcessId> awaited = new LinkedHashSet<>();
    List<ProcessId> undecided = new ArrayList<>();
    for (SignalledProcess process : signalled.all()) {
      if (process.isAwaited()) {
        awaited.add(process.id);
        if (process.disposition == null
            || process.disposition == Disposition.DEFAULT
            || process.isUnwitnessed) {
          undecided.add(process.id);
        }
      }
    }
    awaited.addAll(families.offspring());
    return actions.surveySavers(awaited, families.sessions(), undecided);
  }

  private void accept(Call<Survey> call) {
    // On a large node a survey is long, and the jobs need the processor more.
    Duration took = Collections.min(List.of(now.since(call.started()), PATIENCE));
    nextSurvey = now.plus(BETWEEN_SURVEYS).plus(took.multipliedBy(2));
    hasFailed = call.problem().isPresent();
    call.value()
        .ifPresent(
            survey -> {
              surveyedAt = call.started();
              survey.targets().forEach((id, target) -> signalled.read(id, target, false));
              survey.ended().forEach(id -> signalled.find(id).ifPresent(it -> it.hasEnded = true));
              families.update(survey.relatives(), now);
            });
  }

  /**
   * Whether it is known who was saving at that moment, or no longer worth the wait. Asks if not.
   */
  public boolean knowsSaversSince(Moment moment, Tick tick) {
    boolean matters =
        budget.allowsSaving()
            && !tick.hasReached(budget.beforeReserve(moment.plus(PATIENCE)))
            && signalled.all().stream()
                .anyMatch(it -> mayBeSaving(it) || it.disposition == Disposition.HANDLED);
    return !matters || hasSurveySince(moment, tick);
  }

  /** The same for who has ended, which the record is to say. */
  public boolean knowsFatesSince(Moment moment, Tick tick) {
    return signalled.all().stream().noneMatch(SignalledProcess::isAwaited)
        || tick.hasReached(moment.plus(BETWEEN_SURVEYS))
        || hasSurveySince(moment, tick);
  }

  private boolean hasSurveySince(Moment moment, Tick tick) {
    if (surveyedAt != null && !surveyedAt.isBefore(moment)) {
      return true;
    }
    if (!hasFailed || tick.hasReached(requireNonNull(nextSurvey))) {
      probe.ask(tick, this::survey);
    }
    return false;
  }

  public boolean isAnySaving() {
    return isAnySaving(process -> true);
  }

  public boolean isAnySaving(Predicate<SignalledProcess> among) {
    return signalled.all().stream().anyMatch(process -> among.test(process) && isSaving(process));
  }

  /** Whether it is saving, and still has time to. */
  public boolean isSaving(SignalledProcess process) {
    return process.isSaving() && hasTime(process);
  }

  private boolean hasTime(SignalledProcess saver) {
    return budget.allowsSaving() && now.isBefore(endFor(saver));
  }

  private Moment endFor(SignalledProcess saver) {
    return budget.savingEnd(requireNonNull(saver.askedAt), families.lastWriteOf(saver));
  }

  /** Whether the job has a process that is saving, and still has time to. */
  boolean isSaving(String job) {
    return savingJobs.contains(job);
  }

  /** Whether it is saving, a save that still has time may need it, or its SIGTERM is to come. */
  public boolean isSpared(ProcessId id) {
    return signalled.find(id).filter(this::isSpared).isPresent()
        || families.servedBy(id, now).stream().anyMatch(this::hasTime);
  }

  private boolean isSpared(SignalledProcess process) {
    return isSaving(process)
        || (process.isOfAJob() && isSaving(process.job))
        || process.sigterm == SignalledProcess.Sigterm.DUE
        || (process.sigterm == SignalledProcess.Sigterm.DEFERRED
            && process.isAwaited()
            && hasTime(process));
  }

  /** SIGKILL is about to go to these. */
  public void willKill(List<ProcessId> ids) {
    for (ProcessId id : ids) {
      SignalledProcess process = signalled.of(id);
      process.isBeingKilled |= !process.hasEnded;
      for (SignalledProcess saver : families.servedBy(id, now)) {
        process.wasHelping |= !saver.isLauncher;
        process.job = process.job.isEmpty() ? saver.job : process.job;
      }
    }
  }
}
