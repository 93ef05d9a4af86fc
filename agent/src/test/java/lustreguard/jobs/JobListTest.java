package lustreguard.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import lustreguard.record.SchedulerReport;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.time.Moment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Finding the scheduler, the node's jobs and their processes. */
class JobListTest {
  private final ScriptedEviction vm = new ScriptedEviction();
  private final ScriptedScheduler scheduler = vm.scheduler;

  @Test
  void theComponentsOfAHeterogeneousJobGoAsOne() {
    vm.job(10).leader = "10";
    scheduler.job(11).step(JobStep.Kind.RANKS, 12).leader = "10";
    vm.job(20).leader = "20";
    vm.process(12).savesFor(2);
    assertThat(vm.start().recorded(10).fate()).isEqualTo("saved");
    assertThat(vm.jobs.schedulerReport().jobs())
        .extracting(SchedulerReport.Job::id)
        .containsExactly("10", "20");
  }

  @Test
  void aSearchForProcessesThatFailsIsMadeThreeTimes() {
    vm.job(10);
    scheduler.failing.add("steps");
    vm.start().runTo(5);
    assertThat(vm.count("steps")).isEqualTo(3);
    assertThat(vm.log.with("cannot find the jobs' processes: steps failed")).hasSize(1);
    assertThat(vm.jobs.areSlurms()).isFalse();
    assertThat(vm.deeds).contains("requeued 10");
  }

  @Test
  void aSearchThatHangsIsWaitedForOnce() {
    vm.job(10);
    scheduler.hanging.add("steps");
    assertThat(vm.start().secondOf(() -> !vm.log.with("cannot find the jobs'").isEmpty()))
        .isBetween(4.0, 4.1);
    assertThat(vm.deeds).containsOnlyOnce("steps");
  }

  @ParameterizedTest
  @CsvSource({"SLURM, true", "OPENPBS, false"})
  void aJobsProcessesAndItsSupervisorAreItsOwnEvenBeforeASuccessorHasSearched(
      SchedulerKind kind, boolean areSlurms) {
    scheduler.kind = kind;
    vm.job(10);
    vm.process(10).savesFor(8);
    vm.start().runTo(1);
    assertThat(vm.jobs.areSlurms()).isEqualTo(areSlurms);
    vm.start();
    assertThat(IntStream.of(10, 1010, 30).filter(pid -> vm.jobs.owns(vm.process(pid).id)))
        .containsExactly(10, 1010);
  }

  @Test
  void whatAWarningHasStartedJoinsTheJobAndNoOtherStepIsForgotten() {
    ScriptedScheduler.Entry job = vm.job(10);
    job.warning = "B:USR1";
    vm.process(10).savesOnWarningFor(100).savesFor(100);
    vm.start().secondOf("warn 10");
    job.step(JobStep.Kind.RANKS, 12);
    vm.secondOf(vm.jobs::areHandedOver);
    assertThat(vm.jobs.saved().jobs().get(0).steps()).isEqualTo(job.steps);
    assertThat(vm.isSpared(12)).isTrue();
    assertThat(vm.sigterms()).containsExactly("SIGTERM 10");
  }

  @Test
  void aListThatFailsIsAskedForAgainWhileTheJobsAreSignalled() {
    vm.job(10);
    vm.process(10).savesFor(1);
    scheduler.failing.add("list");
    assertThat(vm.start().secondOf("SIGTERM 10")).isLessThan(0.1);
    vm.runTo(2);
    assertThat(vm.count("list")).isBetween(3L, 20L);
    assertThat(vm.log.with("could not tell the scheduler (slurm)")).hasSize(1);
    assertThat(vm.deeds).noneMatch(deed -> deed.startsWith("tell") || deed.startsWith("look"));
    scheduler.failing.clear();
    vm.secondOf("requeued 10");
    assertThat(vm.recorded(10).user()).isEqualTo("ada");
  }

  @Test
  void withNoSchedulerNothingIsSaidOrWaitedFor() {
    vm.isSchedulerThere = false;
    assertThat(vm.start().secondOf(() -> vm.isReadyForTheRecord)).isLessThan(0.01);
    assertThat(vm.log.all()).isEmpty();
  }

  @Test
  void aSuccessorThatNoLongerFindsTheSchedulerSaysSoAndKeepsLooking() {
    vm.job(10);
    vm.process(10).savesFor(2);
    vm.start().runTo(1);
    vm.isSchedulerThere = false;
    vm.start().runTo(3);
    assertThat(vm.log.with("instead of being requeued: it has gone")).hasSize(1);
    vm.isSchedulerThere = true;
    vm.secondOf("requeued 10");
  }

  @ParameterizedTest
  @CsvSource({"RUNNING, 1, true", "RUNNING, 0, false", "EXITED, 1, false", "QUEUED, 0, true"})
  void aJobThatWasNeverListedIsRequeuedIfItWaitsOrRunsAgain(
      Job.State state, int runs, boolean isRequeued) {
    NodeJob job = new NodeJob(Job.unlisted("10", "ada", "wrf"), new Moment(0));
    Job now = new Job("10", "ada", "wrf", "", "", state, true, runs, 1, "", "");
    assertThat(job.isRequeuedAccordingTo(now)).isEqualTo(isRequeued);
  }

  @Test
  void aReleaseThatIsNotToTellTheSchedulerAsksItNothing() {
    vm.tellsScheduler = false;
    vm.job(10);
    vm.start().runTo(5);
    assertThat(vm.deeds).isEmpty();
  }

  @Test
  void onlySlurmsJobsAreAskedForAWarning() {
    scheduler.kind = SchedulerKind.GRIDENGINE;
    vm.job(10);
    vm.start().recorded(10);
    assertThat(vm.deeds).doesNotContain("read scripts");
  }

  @Test
  void aJobThatWasNeverListedGetsNoSigtermBesideThatOfTheClearing() {
    vm.job(10);
    vm.process(10).afterSigterm = () -> {};
    scheduler.failing.add("list");
    vm.start().runTo(10);
    assertThat(vm.sigterms()).containsExactly("the scheduler's SIGTERM 10");
  }

  @Test
  void aSchedulerThatCannotBeUsedIsSaidAndHoldsUpNothing() {
    vm.schedulerProblem = "scontrol is not installed";
    assertThat(vm.start().secondOf(vm.jobs::areHandedOver)).isLessThan(0.01);
    assertThat(vm.jobs.schedulerReport().note()).isEqualTo("scontrol is not installed");
  }
}
