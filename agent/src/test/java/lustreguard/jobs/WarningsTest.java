package lustreguard.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import lustreguard.linux.Disposition;
import lustreguard.linux.Pause;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProcessInfo;
import lustreguard.node.Holder;
import lustreguard.node.Role;
import lustreguard.record.SchedulerReport;
import lustreguard.record.Step;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import lustreguard.time.GracePeriod;
import lustreguard.time.Moment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WarningsTest {
  private final ScriptedEviction vm = new ScriptedEviction();
  private final ScriptedScheduler scheduler = vm.scheduler;

  private ScriptedScheduler.Entry warnedJob(double savesFor) {
    ScriptedScheduler.Entry job = vm.job(10, 11);
    job.warning = "B:USR1";
    vm.process(10).savesOnWarningFor(savesFor);
    return job;
  }

  private ScriptedScheduler.Entry jobWithRanks(String warning) {
    ScriptedScheduler.Entry job = vm.job(10).step(JobStep.Kind.RANKS, 12);
    job.nodes = 2;
    job.warning = warning;
    vm.process(12).savesOnWarningFor(2);
    return job;
  }

  @Test
  void aWarnedJobIsLeftToSaveAndRequeuedBeforeItsExitIsSeen() {
    warnedJob(12);
    vm.start().runTo(11.9);
    assertThat(vm.sigterms()).isEmpty();
    assertThat(vm.isAtWork).isTrue();
    SchedulerReport.Job recorded = vm.recorded(10);
    assertThat(recorded.warning()).isEqualTo("B:USR1");
    assertThat(recorded.fate()).isEqualTo("saved");
    assertThat(vm.secondOf("resume 1010 MAIN")).isLessThan(12.5);
    assertThat(vm.deeds)
        .containsSubsequence(
            "pause 1010 MAIN", "warn 10", "exit 10", "requeued 10", "resume 1010 MAIN")
        .containsOnlyOnce("warn 10")
        .doesNotContain("warn 11", "the scheduler's SIGTERM 10");
    assertThat(vm.log.all()).noneMatch(line -> line.startsWith("warning"));
    assertThat(vm.jobs.steps())
        .extracting(Step::name)
        .containsExactlyInAnyOrder("scheduler", "warning");
  }

  @ParameterizedTest
  @CsvSource({"HANDLED, 22", "IGNORED, 10"})
  void onlyAJobThatHandlesItsWarningHasMoreThanEverybodysTime(Disposition shown, double end) {
    warnedJob(100);
    vm.process(10).onWarning = shown;
    assertThat(vm.start().secondOf(() -> !vm.sigterms().isEmpty())).isBetween(end, end + 0.1);
    assertThat(vm.log.with("the time for checkpoints is over for job 10")).hasSize(1);
  }

  @Test
  void anotherJobAndOtherHoldersDoNotWaitForAWarning() {
    warnedJob(5);
    vm.job(20);
    assertThat(vm.start().secondOf("exit 20")).isLessThan(0.1);
    vm.runTo(1);
    Holder warned = holder(11, 10, Role.ORDINARY);
    Holder itsCheckpoint = holder(15, 11, Role.ORDINARY);
    Holder unknownToProc = holder(16, 1, Role.SCHEDULED_JOB);
    Holder other = holder(20, 1, Role.SCHEDULED_JOB);
    Holder stranger = holder(30, 1, Role.ORDINARY);
    assertThat(vm.jobs.mayTerminateHolders()).isTrue();
    assertThat(
            vm.jobs.thoseToTerminateNow(
                List.of(warned, itsCheckpoint, unknownToProc, other, stranger)))
        .containsExactly(other, stranger);
    assertThat(vm.deeds).doesNotContain("down");
  }

  private static Holder holder(int pid, int parent, Role role) {
    return new Holder(
        new ProcessInfo(new ProcessId(pid, pid), parent, 1000, "wrf", false), "ada", "map", role);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "B:KILL | HANDLED | 30 | is not [B:]SIGNAL",
        "USR1   | HANDLED | 30 | B: would reach its script",
        "B:USR1 | DEFAULT | 30 | nothing in it catches B:USR1 now",
        "B:USR1 | HANDLED | 5  | there is no time for it"
      })
  void aWarningThatWouldNotHelpGivesWayToSigterm(
      String asked, Disposition shown, int notice, String why) {
    warnedJob(1).warning = asked;
    vm.process(10).onWarning = shown;
    vm.notice = notice;
    assertThat(vm.start().secondOf(() -> !vm.sigterms().isEmpty())).isLessThan(0.1);
    assertThat(vm.deeds).doesNotContain("warn 10");
    assertThat(vm.log.with("job 10 gets no warning")).singleElement().asString().contains(why);
    assertThat(vm.recorded(10).warning()).isEmpty();
  }

  @Test
  void aHarmlessWarningIsSentThoughNothingCatchesIt() {
    warnedJob(1).warning = "B:URG";
    vm.process(10).onWarning = Disposition.DEFAULT;
    assertThat(vm.start().secondOf("warn 10")).isLessThan(0.1);
  }

  @Test
  void withNoTimeForCheckpointsNoScriptIsRead() {
    warnedJob(1);
    vm.checkpoint = GracePeriod.fixed(Duration.ZERO);
    vm.start().recorded(10);
    assertThat(vm.deeds).doesNotContain("read scripts", "warn 10");
  }

  @Test
  void scriptsThatCannotBeReadDelayTheSigtermOnlyBriefly() {
    warnedJob(1);
    scheduler.hanging.add("read scripts");
    assertThat(vm.start().secondOf(() -> !vm.sigterms().isEmpty())).isBetween(1.5, 1.6);
    assertThat(vm.log.with("cannot tell whether 1 job asked for a warning")).hasSize(1);
  }

  @Test
  void aWarningThatIsSigtermIsTheOnlyOneThatTheProcessGets() {
    vm.checkpoint = GracePeriod.fixed(Duration.ofSeconds(1));
    vm.job(10).warning = "B:TERM";
    vm.process(10).savesFor(4);
    vm.start().runTo(0.5);
    assertThat(vm.start().recorded(10).fate()).isEqualTo("saved");
    assertThat(vm.sigterms()).containsExactly("SIGTERM 10");
  }

  @Test
  void ranksOnSeveralNodesAreWarnedThroughTheController() {
    jobWithRanks("USR1");
    assertThat(vm.start().recorded(10).warning()).isEqualTo("USR1");
    assertThat(vm.deeds)
        .containsSubsequence("scancel 10", "warn 12", "exit 12", "requeued 10")
        .containsOnlyOnce("scancel 10");
  }

  @Test
  void theScriptOfAJobOnSeveralNodesIsWarnedFromHere() {
    warnedJob(1).nodes = 2;
    vm.start().secondOf("warn 10");
    assertThat(vm.deeds).doesNotContain("scancel 10");
  }

  @Test
  void aSigtermThroughTheControllerIsNotRepeated() {
    vm.checkpoint = GracePeriod.fixed(Duration.ofSeconds(1));
    jobWithRanks("TERM");
    vm.process(12).savesFor(4);
    vm.start().recorded(10);
    assertThat(vm.sigterms()).filteredOn(deed -> deed.endsWith(" 12")).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"true, 2", "false, 1"})
  void onlyAPromptFailureOfTheControllerIsRepeated(boolean isPrompt, int tries) {
    jobWithRanks("USR1");
    (isPrompt ? scheduler.failing : scheduler.hanging).add("scancel");
    assertThat(vm.start().recorded(10).warning()).isEmpty();
    assertThat(vm.deeds).filteredOn("scancel 10"::equals).hasSize(tries);
    assertThat(vm.log.with("could not send job 10 its warning")).hasSize(1);
  }

  @Test
  void aJobWhoseScriptIsElsewhereHasItsTimeUntilTheControllerShowsItsEnd() {
    ScriptedScheduler.Entry job = scheduler.job(10).step(JobStep.Kind.RANKS, 12);
    job.nodes = 2;
    job.warning = "B:USR1";
    vm.start().secondOf("scancel 10");
    vm.process(12).exit();
    vm.runTo(15);
    assertThat(vm.deeds).doesNotContain("down");
    assertThat(vm.count("look 10")).isBetween(40L, 61L);
    job.state = Job.State.EXITED;
    assertThat(vm.secondOf("requeued 10")).isLessThan(15.5);
  }

  @Test
  void aSuccessorNeitherWarnsAgainNorCutsTheSaveShort() {
    warnedJob(12);
    vm.start().runTo(1);
    vm.start().runTo(11.9);
    assertThat(vm.sigterms()).isEmpty();
    assertThat(vm.kernel.isPaused(1010, Pause.Threads.MAIN)).isTrue();
    assertThat(vm.recorded(10).warning()).isEqualTo("B:USR1");
    assertThat(vm.deeds).containsOnlyOnce("warn 10", "requeued 10");
  }

  @Test
  void aProcessThatIgnoresSigtermOnlySinceTheWarningIsSaving() {
    warnedJob(1);
    vm.process(11).savesFor(8);
    vm.start().secondOf("warn 10");
    vm.process(11).onSigterm = Disposition.IGNORED;
    vm.runTo(8);
    assertThat(vm.isSpared(11)).isTrue();
  }

  @Test
  void aScriptHasOneMoreSecondOnceItsRanksHaveSaved() {
    jobWithRanks("USR1").nodes = 1;
    vm.process(12).savesOnWarningFor(15);
    assertThat(vm.start().secondOf(() -> !vm.sigterms().isEmpty())).isBetween(15.5, 16.2);
  }

  @Test
  void onlyThoseSignalledDuringAWarningHaveAGracePeriodOfTheirOwn() {
    warnedJob(5);
    vm.start().runTo(1);
    vm.terminateHolders(30);
    vm.runTo(8);
    vm.terminateHolders(31);
    assertThat(vm.jobs.earlyGraceEnd(vm.process(30).id)).contains(new Moment(4_000_000_000L));
    assertThat(vm.jobs.earlyGraceEnd(vm.process(31).id)).isEmpty();
    assertThat(vm.jobs.steps()).allMatch(step -> step.endMs() >= 5000);
  }

  @Test
  void aWarningThatHangsGivesWayToSigterm() {
    warnedJob(1);
    vm.kernel.hanging.add("warn");
    assertThat(vm.start().secondOf(() -> !vm.sigterms().isEmpty())).isBetween(2.5, 2.6);
    assertThat(vm.recorded(10).warning()).isEmpty();
  }
}
