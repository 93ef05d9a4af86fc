package lustreguard.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import lustreguard.events.Event;
import lustreguard.linux.ProcessId;
import lustreguard.record.SchedulerReport;
import lustreguard.scheduler.Interruption;
import lustreguard.scheduler.Scheduler;
import lustreguard.simulation.ModelStore;
import lustreguard.simulation.VirtualLoop;
import lustreguard.state.Progress;
import lustreguard.state.Saver;
import lustreguard.testing.Lines;
import lustreguard.time.Budget;
import lustreguard.time.GracePeriod;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Machine;

/** The real {@link Jobs} on virtual time, for an event that comes at second 0. */
final class ScriptedEviction {
  final ScriptedKernel kernel = new ScriptedKernel(new VirtualLoop(() -> 100_000));
  final ScriptedScheduler scheduler = new ScriptedScheduler(kernel);
  final List<String> deeds = kernel.deeds;
  final ModelStore store = new ModelStore();
  final Lines log = new Lines();
  GracePeriod grace = GracePeriod.AUTO_PREEMPT;
  GracePeriod checkpoint = GracePeriod.AUTO_WARNING;
  int notice = 30;
  boolean requeues = true;
  boolean mayTrace = true;
  boolean tellsScheduler = true;
  boolean isSchedulerThere = true;
  String schedulerProblem;
  Jobs jobs;

  /** What else a release does in each turn. */
  Machine inEachTurn = tick -> {};

  // What a release was told in the latest turn.
  boolean isReadyForTheRecord;
  boolean awaitsScheduler;
  boolean needsCommands;
  boolean isAtWork;
  boolean hasStopped;

  private final VirtualLoop loop = kernel.loop;
  private Budget budget;
  private Saver saver;
  private boolean isStopping;

  ScriptedScheduler.Entry job(int... pids) {
    return scheduler.script(pids);
  }

  ScriptedKernel.ScriptedProcess process(int pid) {
    return kernel.process(pid);
  }

  /** In the place of the agent that is running, if one is. The kernel lifts that one's pauses. */
  ScriptedEviction start() {
    kernel.pauseOnly(Set.of());
    Optional<Progress> saved = Progress.load(store);
    budget = new Budget(grace, Optional.of(new Moment(Duration.ofSeconds(notice).toNanos())));
    saver = new Saver(loop, store, Progress.FILE, tick -> progress());
    JobOptions options = new JobOptions(named -> findScheduler(), checkpoint, requeues, mayTrace);
    Interruption why = new Interruption("Preempt", Instant.EPOCH);
    jobs =
        new Jobs(
            new JobActions(loop, kernel.asKernel(null), options, loop),
            new Jobs.Start(why, tellsScheduler, saved, saved, new Moment(0)),
            budget,
            saver,
            log,
            loop.now());
    // A machine of its own, so that the loop drops the calls of the one before.
    Jobs own = jobs;
    loop.drive(tick -> turn(own, tick));
    return this;
  }

  private Optional<Scheduler> findScheduler() throws IOException {
    if (schedulerProblem != null) {
      throw new IOException(schedulerProblem);
    }
    return isSchedulerThere ? Optional.of(scheduler) : Optional.empty();
  }

  private void turn(Jobs own, Tick tick) {
    if (isStopping) {
      hasStopped = own.stop(tick);
      return;
    }
    own.advance(tick);
    if (own.areHandedOver()) {
      budget.beginGrace(tick.now());
    }
    inEachTurn.advance(tick);
    saver.advance(tick);
    isReadyForTheRecord = own.areReadyForTheRecord(tick);
    awaitsScheduler = own.awaitScheduler(tick);
    needsCommands = own.needTheirCommands(tick);
    isAtWork = own.areAtWork(tick);
  }

  private Progress progress() {
    return new Progress(
        Event.standingFor("Preempt"),
        null,
        false,
        Instant.EPOCH,
        0,
        jobs.schedulerReport(),
        jobs.steps(),
        List.of(),
        0,
        null,
        List.of(),
        List.of(),
        null,
        jobs.saved(),
        jobs.signalled().savers());
  }

  /** As when the event is cancelled. */
  void stop() {
    loop.tell(() -> isStopping = true);
  }

  /** Runs to that second, by when all that a successor needs must have been saved. */
  void runTo(double second) {
    loop.runTo(second);
    if (!isStopping && !store.isSlow) {
      Progress.load(store)
          .ifPresent(
              saved -> {
                // A warning is saved before it is sent, and so has an earlier time there.
                assertThat(saved.savedJobs().orElseThrow())
                    .usingRecursiveComparison()
                    .ignoringFields("jobs.warnedNanos")
                    .isEqualTo(jobs.saved());
                assertThat(saved.savers()).containsAll(jobs.signalled().savers());
              });
    }
  }

  double secondOf(BooleanSupplier condition) {
    double limit = loop.second() + 120;
    double second = loop.secondOf(condition, () -> deeds + "\n" + String.join("\n", log.all()));
    assertThat(second).isLessThanOrEqualTo(limit);
    return second;
  }

  double secondOf(String deed) {
    return secondOf(() -> deeds.contains(deed));
  }

  /** The job in the record, once that may be made. */
  SchedulerReport.Job recorded(int id) {
    secondOf(() -> isReadyForTheRecord && !jobs.areRunning());
    return jobs.schedulerReport().jobs().stream()
        .filter(job -> job.id().equals(Integer.toString(id)))
        .findFirst()
        .orElseThrow();
  }

  boolean isSpared(int pid) {
    return jobs.saves().isSpared(process(pid).id);
  }

  /** As a release does for the holders that are in no job. */
  void terminateHolders(int... pids) {
    List<ProcessId> ids = IntStream.of(pids).mapToObj(pid -> process(pid).id).toList();
    ids.forEach(id -> jobs.signalled().startClock(id, loop.now()));
    loop.tell(() -> jobs.sigterms().terminateHolders(ids));
  }

  long count(String deed) {
    return deeds.stream().filter(deed::equals).count();
  }

  /** Every SIGTERM so far, the scheduler's too. */
  List<String> sigterms() {
    return deeds.stream().filter(deed -> deed.contains("SIGTERM")).toList();
  }
}
