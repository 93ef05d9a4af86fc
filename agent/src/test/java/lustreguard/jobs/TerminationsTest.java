package lustreguard.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import lustreguard.linux.Disposition;
import lustreguard.linux.Pause;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProgramKind;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.time.GracePeriod;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TerminationsTest {
  private final ScriptedEviction vm = new ScriptedEviction();
  private final ScriptedScheduler scheduler = vm.scheduler;

  private boolean isSpared(int pid) {
    return vm.jobs.saves().isSpared(vm.process(pid).id);
  }

  @Test
  void aSaverIsSignalledFirstAndItsWorkerAfterwards() {
    vm.job(10, 11);
    vm.process(10).savesFor(8);
    vm.start().runTo(7.9);
    assertThat(vm.sigterms()).containsExactly("SIGTERM 10");
    assertThat(isSpared(10) && isSpared(11)).isTrue();
    assertThat(vm.isReadyForTheRecord).isFalse();
    assertThat(vm.isAtWork).isTrue();
    assertThat(vm.recorded(10).fate()).isEqualTo("saved");
    vm.runTo(9);
    assertThat(vm.deeds)
        .containsSubsequence(
            "pause 1010 MAIN",
            "SIGTERM 10",
            "exit 10",
            "SIGTERM 11",
            "requeued 10",
            "resume 1010 MAIN");
    assertThat(vm.kernel.paused).isEmpty();
  }

  @Test
  void aSaveThatOutlastsItsTimeIsRequeuedWithNoSecondSigterm() {
    vm.job(10);
    vm.process(10).savesFor(100);
    assertThat(vm.start().secondOf("requeued 10")).isBetween(25.0, 25.1);
    assertThat(vm.sigterms()).containsExactly("SIGTERM 10");
    assertThat(isSpared(10)).isFalse();
  }

  @Test
  void underOpenPbsWhatWasKeptForASaveIsLeftToTheRequeuesSigterm() {
    scheduler.kind = SchedulerKind.OPENPBS;
    vm.grace = GracePeriod.fixed(Duration.ofSeconds(3));
    vm.job(10, 11);
    vm.process(10).savesFor(4);
    vm.process(11).afterSigterm = () -> {};
    vm.start().runTo(10);
    assertThat(vm.sigterms())
        .filteredOn(deed -> deed.endsWith(" 11"))
        .containsExactly("the scheduler's SIGTERM 11");
  }

  @ParameterizedTest
  @CsvSource({"9, saved", "11, ''"})
  void afterTheSchedulersOwnTimeAnEndIsNotTakenForASave(int seconds, String fate) {
    scheduler.kind = SchedulerKind.OPENPBS;
    vm.job(10).nodes = 2;
    vm.process(10).savesFor(seconds);
    assertThat(vm.start().recorded(10).fate()).isEqualTo(fate);
  }

  @Test
  void aSaverThatCrashesWasCutShort() {
    vm.job(10);
    vm.process(10).savesFor(0.2).hasCrashed = true;
    assertThat(vm.start().recorded(10).fate()).isEqualTo("cut-short");
  }

  @Test
  void aKilledJobIsRequeuedBeforeItsEndIsSeen() {
    vm.job(10);
    vm.process(10).savesFor(100);
    vm.start().runTo(1);
    vm.jobs.saves().willKill(List.of(vm.process(10).id));
    vm.jobs.signalled().of(vm.process(10).id).sawKill(true);
    assertThat(vm.secondOf("requeued 10")).isLessThan(1.3);
    assertThat(vm.recorded(10).fate()).isEqualTo("cut-short");
  }

  @Test
  void aJobThatMayNotBeRerunIsSignalledWithItsExitHeld() {
    vm.job(10).rerunnable = false;
    vm.process(10).savesFor(5);
    assertThat(vm.start().secondOf("down")).isBetween(5.0, 5.3);
    assertThat(vm.sigterms()).containsExactly("SIGTERM 10");
    assertThat(vm.recorded(10).requeued()).isFalse();
  }

  @Test
  void oneThatOnlyTheNodesEndCanSignalTakesNoOtherSaveAlong() {
    ScriptedScheduler.Entry wide = vm.job(10);
    wide.rerunnable = false;
    wide.nodes = 2;
    vm.job(20);
    vm.process(20).savesFor(8);
    assertThat(vm.start().secondOf("the scheduler's SIGTERM 10")).isLessThan(0.1);
    assertThat(vm.deeds).containsSubsequence("pause 1020 ALL_BUT_MAIN", "down");
    assertThat(vm.recorded(20).fate()).isEqualTo("saved");
    assertThat(vm.sigterms()).containsExactly("SIGTERM 20", "the scheduler's SIGTERM 10");
  }

  @Test
  void oneThatOnlyTheNodesEndCanSignalWaitsForTheOthersWarnings() {
    ScriptedScheduler.Entry wide = vm.job(10);
    wide.rerunnable = false;
    wide.nodes = 2;
    vm.job(20).warning = "B:USR1";
    vm.process(20).savesOnWarningFor(6);
    assertThat(vm.start().secondOf("exit 10")).isBetween(6.0, 6.3);
    assertThat(vm.sigterms()).containsExactly("the scheduler's SIGTERM 10");
  }

  @Test
  void withNoPauseOpenPbsStillGivesAJobThatMayNotBeRerunItsSigterm() {
    scheduler.kind = SchedulerKind.OPENPBS;
    vm.mayTrace = false;
    vm.job(10).rerunnable = false;
    assertThat(vm.start().secondOf("SIGTERM 10")).isLessThan(0.1);
    assertThat(vm.deeds).noneMatch(deed -> deed.startsWith("pause"));
  }

  @Test
  void srunIsNotSignalledAndLearnsOfItsRanksEndAtOnce() {
    vm.job(10, 11).step(JobStep.Kind.RANKS, 12);
    vm.process(10).is(ProgramKind.SHELL).savesFor(5);
    vm.process(11).is(ProgramKind.LAUNCHER);
    vm.process(12).savesFor(2);
    assertThat(vm.start().secondOf("resume 1012 MAIN")).isBetween(2.0, 2.1);
    assertThat(vm.kernel.isPaused(1010, Pause.Threads.MAIN)).isTrue();
    assertThat(vm.sigterms()).containsExactlyInAnyOrder("SIGTERM 10", "SIGTERM 12");
    // It may hold the file system, as OpenPBS's login shell does.
    assertThat(vm.jobs.sigterms().terminateHolders(List.of(vm.process(1010).id))).isEmpty();
  }

  @Test
  void aSaverBelowAnotherIsPausedSoThatAForwardedSigtermMergesWithItsOwn() {
    vm.job(10, 11);
    vm.process(10).savesFor(5);
    vm.process(11).savesFor(5);
    assertThat(vm.start().secondOf("resume 11 ALL")).isBetween(0.5, 0.6);
    assertThat(vm.deeds).containsSubsequence("pause 11 ALL", "SIGTERM 11");
  }

  @Test
  void aPauseThatIsRefusedIsSaidOnceAndTheJobIsRequeuedFirst() {
    vm.kernel.pauseProblem = "ptrace: Operation not permitted (errno 1)";
    vm.job(10);
    vm.process(10).savesFor(2);
    assertThat(vm.start().recorded(10).fate()).isEqualTo("saved");
    assertThat(vm.sigterms()).containsExactly("the scheduler's SIGTERM 10");
    assertThat(vm.log.with("cannot pause")).hasSize(1);
  }

  @Test
  void aSuccessorHoldsTheExitAgainAndSendsNoSecondSigterm() {
    vm.job(10);
    vm.process(10).savesFor(8);
    vm.start().secondOf("SIGTERM 10");
    vm.process(10).onSigterm = Disposition.IGNORED;
    vm.runTo(1);
    vm.start().runTo(7);
    assertThat(vm.kernel.isPaused(1010, Pause.Threads.MAIN)).isTrue();
    assertThat(isSpared(10)).isTrue();
    assertThat(vm.recorded(10).fate()).isEqualTo("saved");
    assertThat(vm.sigterms()).containsExactly("SIGTERM 10");
    assertThat(vm.deeds).containsOnlyOnce("close", "requeued 10");
  }

  @Test
  void aSuccessorDoesNotGuessHowAJobEndedWhileNoAgentRan() {
    vm.job(10);
    vm.process(10).savesFor(8);
    vm.start().runTo(1);
    vm.process(10).exit();
    assertThat(vm.start().recorded(10).fate()).isEmpty();
    assertThat(vm.recorded(10).requeued()).isTrue();
  }

  @Test
  void aSuccessorKeepsAFateThatWasSeenAndRepeatsNoOrder() {
    vm.job(10);
    vm.process(10).savesFor(1);
    vm.start().runTo(5);
    vm.deeds.clear();
    assertThat(vm.start().recorded(10).fate()).isEqualTo("saved");
    vm.runTo(10);
    assertThat(vm.jobs.steps()).singleElement().matches(step -> step.endMs() < 100);
    assertThat(vm.deeds).isSubsetOf("list", "steps", "pause 1010 MAIN", "resume 1010 MAIN");
  }

  @ParameterizedTest
  @CsvSource({"0, 20", "25, 35"})
  void onATerminateASaveHasTimeWhileItOrItsHelperWrites(double writesUntil, double end) {
    vm.grace = GracePeriod.AUTO_OTHER;
    vm.notice = 300;
    vm.job(10);
    vm.process(10).savesFor(1000);
    vm.start().secondOf("SIGTERM 10");
    vm.process(15).childOf(10).writesUntil = writesUntil;
    vm.runTo(19);
    assertThat(isSpared(15)).isTrue();
    assertThat(vm.secondOf(() -> !isSpared(10))).isBetween(end, end + 0.3);
    assertThat(isSpared(15)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"10, true", "99, false"})
  void whatASaverLeavesBehindInItsSessionMayFinishTheSave(int session, boolean isWaitedFor) {
    vm.job(10);
    vm.process(10).savesFor(1);
    vm.start().secondOf("SIGTERM 10");
    vm.process(15).session = session;
    vm.process(15).writesUntil = 6;
    vm.runTo(15);
    assertThat(isSpared(15)).isEqualTo(isWaitedFor);
    vm.runTo(16.5);
    assertThat(isSpared(15)).isFalse();
  }

  @Test
  void aHelperThatIsKilledUnderASaveHasCutItShort() {
    vm.job(10);
    vm.process(10).savesFor(2);
    vm.start().secondOf("SIGTERM 10");
    ProcessId helper = vm.process(15).childOf(10).id;
    vm.runTo(1);
    vm.jobs.saves().willKill(List.of(helper));
    vm.jobs.signalled().of(helper).sawKill(true);
    assertThat(vm.recorded(10).fate()).isEqualTo("cut-short");
  }
}
