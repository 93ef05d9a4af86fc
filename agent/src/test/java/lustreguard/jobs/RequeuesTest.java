package lustreguard.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Set;
import lustreguard.linux.Pause;
import lustreguard.record.SchedulerReport;
import lustreguard.record.Step;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Scheduler;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.scheduler.Submission;
import lustreguard.time.GracePeriod;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequeuesTest {
  private final ScriptedEviction vm = new ScriptedEviction();
  private final ScriptedScheduler scheduler = vm.scheduler;

  @Test
  void jobsThatWouldOnlyDieGoWithTheNodeInOneOrder() {
    vm.job(10);
    vm.job(20);
    assertThat(vm.start().recorded(10))
        .isEqualTo(new SchedulerReport.Job("10", true, "ada", "wrf", "", "", "ended", "", 0L, 1));
    vm.runTo(20);
    assertThat(vm.deeds)
        .containsSubsequence("close", "tell 10 20", "down")
        .containsOnlyOnce("down", "requeued 10", "requeued 20", "tell 10 20")
        .noneMatch(deed -> deed.startsWith("requeue ") || deed.startsWith("pause"));
    assertThat(vm.sigterms())
        .containsExactly("the scheduler's SIGTERM 10", "the scheduler's SIGTERM 20");
    assertThat(vm.log.all())
        .containsExactly(
            "info: told slurm: the node is closed",
            "info: told slurm: job 10 requeued; job 20 requeued");
    assertThat(vm.jobs.steps()).extracting(Step::name).containsExactly("scheduler");
    assertThat(vm.awaitsScheduler).isFalse();
    assertThat(vm.isAtWork).isFalse();
  }

  @Test
  void aJobOnSeveralNodesIsRequeuedWholeBeforeTheNodeGoesDown() {
    vm.job(10).nodes = 2;
    assertThat(vm.start().recorded(10).nodes()).isEqualTo(2);
    assertThat(vm.deeds).containsSubsequence("requeue 10", "down").containsOnlyOnce("requeued 10");
  }

  @Test
  void aJobWhoseScriptIsElsewhereMayOutliveTheNode() {
    ScriptedScheduler.Entry job = scheduler.job(10).step(JobStep.Kind.RANKS, 11);
    job.nodes = 2;
    job.outlivesTheNode = true;
    assertThat(vm.start().recorded(10).requeued()).isFalse();
    assertThat(vm.deeds).contains("down").doesNotContain("requeued 10");
    assertThat(vm.log.with("job 10 not requeued")).hasSize(1);
  }

  @Test
  void aJobThatHasSubmittedItsSuccessorIsNotRequeued() {
    vm.job(10);
    vm.process(10).savesFor(1);
    scheduler.submissions.add(new Submission("77", "ada", "wrf", "", 10, Set.of()));
    double forbidden = vm.start().secondOf("forbid 10");
    // The successor may wait for the job's exit status, which the scheduler has yet to hear.
    assertThat(vm.secondOf("down") - forbidden).isBetween(1.5, 1.6);
    assertThat(vm.recorded(10).successor()).isEqualTo("77");
    assertThat(vm.deeds).doesNotContain("requeued 10");
    assertThat(vm.log.with("job 10 not requeued, since it has submitted job 77")).hasSize(1);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "another user's, 77, bob, wrf, 10",
    "of another name, 77, ada, plot, 10",
    "from another session, 77, ada, wrf, 99",
    "another job of this node, 20, ada, wrf, 10"
  })
  void noOtherJobIsTakenForItsSuccessor(
      String what, String id, String user, String name, int session) {
    vm.job(10);
    vm.job(20);
    vm.process(10).savesFor(1);
    scheduler.submissions.add(new Submission(id, user, name, "", session, Set.of()));
    assertThat(vm.start().recorded(10).requeued()).as(what).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"EXITED, true", "HELD, true", "ENDED, false"})
  void whatTheSchedulerHasMadeOfASavedJobDecidesOnItsRequeue(Job.State state, boolean isRequeued) {
    ScriptedScheduler.Entry job = vm.job(10);
    vm.process(10).savesFor(1);
    vm.start().secondOf("SIGTERM 10");
    job.state = state;
    assertThat(vm.recorded(10).requeued()).isEqualTo(isRequeued);
    assertThat(job.state).isEqualTo(isRequeued ? Job.State.QUEUED : state);
  }

  @Test
  void aJobThatIsCompletingIsWatchedUntilItShowsHowItEnded() {
    ScriptedScheduler.Entry job = vm.job(10);
    vm.process(10).savesFor(1);
    vm.start().secondOf("SIGTERM 10");
    job.state = Job.State.COMPLETING;
    vm.runTo(2);
    assertThat(vm.count("look 10")).isBetween(2L, 20L);
    assertThat(vm.isReadyForTheRecord).isFalse();
    job.state = Job.State.EXITED;
    assertThat(vm.recorded(10).requeued()).isTrue();
  }

  @Test
  void openPbsIsToldWhenNothingOfAJobIsLeftAndTheAcknowledgementWaitsForThat() {
    scheduler.kind = SchedulerKind.OPENPBS;
    vm.job(10);
    vm.process(10).afterSigterm = () -> vm.kernel.after(1, vm.process(10)::exit);
    vm.start().runTo(0.9);
    assertThat(vm.deeds).contains("requeued 10").doesNotContain("finish 10");
    assertThat(vm.awaitsScheduler).isTrue();
    assertThat(vm.needsCommands).isFalse();
    assertThat(vm.secondOf(() -> !vm.awaitsScheduler)).isLessThan(1.1);
    assertThat(vm.recorded(10).requeued()).isTrue();
    assertThat(vm.sigterms()).containsExactly("the scheduler's SIGTERM 10");
  }

  @Test
  void aRequeueThatFailsHoldsUpEachStepOnlyForItsOwnTimeAndIsTriedAgain() {
    vm.job(10);
    scheduler.failing.add("down");
    vm.start().runTo(0.5);
    assertThat(vm.needsCommands).isTrue();
    assertThat(vm.isAtWork).isTrue();
    assertThat(vm.log.with("could not tell")).isEmpty();
    assertThat(vm.secondOf(() -> !vm.needsCommands)).isBetween(1.0, 1.1);
    assertThat(vm.secondOf("SIGTERM 10")).isBetween(2.0, 2.1);
    assertThat(vm.secondOf(() -> vm.isReadyForTheRecord)).isBetween(5.0, 5.1);
    assertThat(vm.recorded(10).requeued()).isFalse();
    assertThat(vm.secondOf(() -> !vm.awaitsScheduler)).isBetween(7.0, 7.1);
    assertThat(vm.log.with("could not tell the scheduler (slurm)")).hasSize(1);
    assertThat(vm.count("down")).isBetween(3L, 40L);
    scheduler.failing.clear();
    assertThat(vm.secondOf("requeued 10")).isLessThan(12.2);
    assertThat(vm.sigterms()).containsExactly("SIGTERM 10");
  }

  @Test
  void aRequeueThatHangsMayYetBeCarriedOutAndMustThenAddNoSigterm() {
    vm.job(10).nodes = 2;
    vm.process(10).savesFor(5);
    scheduler.hanging.add("requeue");
    vm.start().secondOf("SIGTERM 10");
    assertThat(vm.deeds).containsSubsequence("requeue 10", "pause 1010 ALL_BUT_MAIN", "SIGTERM 10");
  }

  @Test
  void withRequeueOffTheJobIsOnlySignalled() {
    vm.requeues = false;
    vm.job(10);
    assertThat(vm.start().recorded(10).requeued()).isFalse();
    assertThat(vm.awaitsScheduler).isFalse();
    assertThat(vm.deeds).contains("SIGTERM 10").doesNotContain("down", "requeued 10");
  }

  @Test
  void aCancelledEventStillRequeuesTheJobThatWasSignalledButLeavesTheNodeUp() {
    vm.job(10);
    vm.process(10).savesFor(5);
    vm.start().secondOf("SIGTERM 10");
    vm.stop();
    assertThat(vm.hasStopped).isFalse();
    vm.secondOf(() -> vm.hasStopped);
    assertThat(vm.deeds).contains("requeued 10").doesNotContain("down");
    assertThat(vm.kernel.paused).isEmpty();
  }

  @Test
  void aCancelledEventWaitsForARequeueThatIsUnderWayButNotForEver() {
    vm.job(10);
    vm.process(10).savesFor(5);
    scheduler.hanging.add("requeue");
    vm.start().secondOf("SIGTERM 10");
    vm.stop();
    vm.runTo(1.1);
    assertThat(vm.kernel.paused).isEmpty();
    assertThat(vm.secondOf(() -> vm.hasStopped)).isBetween(2.5, 2.6);
  }

  @Test
  void aNodeThatIsStillBeingClosedIsNotReadyToBeReopened() {
    scheduler.hanging.add("close");
    vm.start().secondOf("close");
    vm.stop();
    assertThat(vm.secondOf(() -> vm.hasStopped)).isBetween(2.5, 2.6);
  }

  @Test
  void gridEnginesNodeIsClosedAgainIfTheAutoscalerOpensIt() {
    scheduler.kind = SchedulerKind.GRIDENGINE;
    vm.start().runTo(1);
    assertThat(vm.log.with("closed again")).isEmpty();
    scheduler.wasOpened = true;
    assertThat(vm.secondOf(() -> !vm.log.with("closed again").isEmpty())).isBetween(3.0, 3.1);
  }

  @Test
  void aNodeThatMustBeLeftAloneGetsNoOrder() {
    scheduler.closing = new Scheduler.Closing(false, "it has another VM");
    vm.job(10);
    vm.start().runTo(10);
    assertThat(vm.deeds).containsExactly("close");
    assertThat(vm.log.all()).containsExactly("info: left slurm alone; it has another VM");
    assertThat(vm.jobs.schedulerReport())
        .isEqualTo(SchedulerReport.skipped("slurm", "it has another VM"));
  }

  @Test
  void whileTheControllerIsDownJobsAreSignalledAndTheRecordSaysWhy() {
    scheduler.failing.add("close");
    vm.job(10);
    assertThat(vm.start().secondOf("SIGTERM 10")).isLessThan(0.1);
    assertThat(vm.recorded(10).nodes()).isNull();
    assertThat(vm.jobs.schedulerReport().closed()).isFalse();
    assertThat(vm.jobs.schedulerReport().note()).contains("close failed");
    assertThat(vm.awaitsScheduler).isFalse();
    vm.runTo(10);
    assertThat(vm.count("close")).isBetween(3L, 30L);
    // The scheduler has not seen it exit, and so has let no dependant start.
    assertThat(vm.kernel.isPaused(1010, Pause.Threads.MAIN)).isTrue();
    scheduler.failing.clear();
    vm.secondOf("resume 1010 MAIN");
    assertThat(vm.deeds).containsSubsequence("requeued 10", "resume 1010 MAIN");
  }

  @Test
  void aNoteThatTheSchedulerRefusesIsTriedAgainOnlyOnceTheJobHasChanged() {
    vm.job(10);
    scheduler.failing.add("tell");
    vm.start().runTo(10);
    assertThat(vm.deeds)
        .filteredOn(deed -> deed.matches("tell.*|requeued.*"))
        .containsExactly("tell 10", "requeued 10", "tell 10");
  }

  @Test
  void theRequeueWaitsForTheOwnersNoteButOnlyBriefly() {
    vm.job(10);
    scheduler.hanging.add("tell");
    assertThat(vm.start().secondOf("requeued 10")).isBetween(0.7, 0.8);
  }

  @Test
  void aLookThatHangsIsRepeated() {
    vm.job(10);
    vm.process(10).savesFor(1);
    scheduler.hanging.add("look");
    vm.start().secondOf("look 10");
    scheduler.hanging.clear();
    assertThat(vm.secondOf("requeued 10")).isBetween(3.5, 4.5);
  }

  @Test
  void aJobThatHasRequeuedItselfIsNotRequeuedAgain() {
    ScriptedScheduler.Entry job = vm.job(10);
    vm.process(10).savesFor(1);
    vm.start().secondOf("SIGTERM 10");
    job.state = Job.State.QUEUED;
    assertThat(vm.recorded(10).requeued()).isTrue();
    assertThat(vm.deeds).doesNotContain("requeue 10", "requeued 10");
  }

  @Test
  void aJobThatWouldOnlyDieDoesNotWaitForAnothersSave() {
    vm.job(10);
    vm.job(20);
    vm.process(10).savesFor(8);
    assertThat(vm.start().secondOf("requeued 20")).isLessThan(0.1);
    assertThat(vm.secondOf("down")).isBetween(8.0, 8.3);
  }

  @ParameterizedTest
  @CsvSource({"true, 0", "false, 8"})
  void aJobWithOnlyRanksHereIsRequeuedAloneOnlyIfItHasProcesses(
      boolean hasProcesses, double second) {
    scheduler.canHoldSignals = false;
    vm.job(10);
    vm.process(10).savesFor(8);
    ScriptedScheduler.Entry wide = scheduler.job(20);
    wide.nodes = 2;
    if (hasProcesses) {
      wide.step(JobStep.Kind.RANKS, 21);
    }
    assertThat(vm.start().secondOf("requeued 20")).isBetween(second, second + 0.3);
  }

  @Test
  void aNodeThatIsBeingClosedAgainIsNotReadyToBeReopened() {
    scheduler.kind = SchedulerKind.GRIDENGINE;
    scheduler.hanging.add("keep closed");
    vm.start().secondOf("keep closed");
    vm.stop();
    assertThat(vm.secondOf(() -> vm.hasStopped)).isBetween(2.5, 2.6);
  }

  @Test
  void aJobThatWasCancelledAsTheNoticeCameGetsNoSecondSigterm() {
    ScriptedScheduler.Entry job = vm.job(10);
    job.nodes = 2;
    vm.process(10).savesFor(5);
    scheduler.failing.add("requeue");
    vm.start().secondOf("requeue 10");
    job.state = Job.State.ENDED;
    vm.runTo(4);
    assertThat(vm.sigterms()).isEmpty();
  }

  @Test
  void aWarnedJobWithASuccessorGetsNoSigtermFromTheClearingOfTheNode() {
    vm.checkpoint = GracePeriod.fixed(Duration.ofSeconds(1));
    ScriptedScheduler.Entry job = vm.job(10);
    job.nodes = 2;
    job.warning = "B:USR1";
    vm.process(10).savesOnWarningFor(100).savesFor(8);
    scheduler.submissions.add(new Submission("77", "ada", "wrf", "", 10, Set.of()));
    assertThat(vm.start().recorded(10).successor()).isEqualTo("77");
    assertThat(vm.deeds).contains("down");
    assertThat(vm.sigterms()).containsExactly("SIGTERM 10");
  }

  @Test
  void anOrderThatKeepsFailingLeavesTheExitHeldForTheRequeue() {
    vm.job(10);
    scheduler.failing.add("down");
    vm.start().secondOf("SIGTERM 10");
    assertThat(vm.kernel.isPaused(1010, Pause.Threads.MAIN)).isTrue();
    vm.runTo(10);
    assertThat(vm.kernel.isPaused(1010, Pause.Threads.MAIN)).isTrue();
  }

  @Test
  void theRecordNeedsNoLookAfterARequeueThatIsKnownToBeDone() {
    scheduler.kind = SchedulerKind.GRIDENGINE;
    scheduler.hanging.add("look");
    vm.job(10);
    assertThat(vm.start().recorded(10).requeued()).isTrue();
  }
}
