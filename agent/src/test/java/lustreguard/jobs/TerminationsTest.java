package lustreguard.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import lustreguard.linux.Disposition;
import lustreguard.linux.Pause;
import lustreguard.linux.Pipes;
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

  @Test
  void aSaverIsSignalledFirstAndItsWorkerAfterwards() {
    vm.job(10, 11);
    vm.process(10).savesFor(8);
    vm.start().runTo(7.9);
    assertThat(vm.sigterms()).containsExactly("SIGTERM 10");
    assertThat(vm.isSpared(10) && vm.isSpared(11)).isTrue();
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
    assertThat(vm.isSpared(10)).isFalse();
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
    assertThat(vm.isSpared(10)).isTrue();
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

  @Test
  void aSuccessorSendsNoSecondSigtermToAJobThatIgnoredTheFirst() {
    vm.job(10).rerunnable = false;
    vm.process(10).ignoresSigterm();
    vm.start().runTo(1);
    vm.start().runTo(2.5);
    assertThat(vm.sigterms()).containsExactly("SIGTERM 10");
    assertThat(vm.kernel.isPaused(1010, Pause.Threads.MAIN)).isTrue();
  }

  @Test
  void aSuccessorDoesNotGuessHowAWorkerEndedThatHadYetToBeSignalled() {
    vm.job(10, 11);
    vm.process(10).savesFor(3);
    vm.start().runTo(1);
    vm.process(11).exit();
    assertThat(vm.start().recorded(10).fate()).isEmpty();
  }

  @Test
  void theReaderOfASaversPipeGetsNoSigterm() {
    vm.job(10, 11, 12);
    vm.process(10).is(ProgramKind.SHELL);
    vm.process(11).savesFor(2).pipes = new Pipes("", Set.of("pipe"));
    vm.process(12).pipes = new Pipes("pipe", Set.of());
    vm.start().runTo(2.9);
    assertThat(vm.sigterms()).containsExactly("SIGTERM 10", "SIGTERM 11");
    assertThat(vm.isSpared(12)).isTrue();
  }

  @Test
  void aScriptAboveSrunIsPausedUntilTheRanksHaveSaved() {
    vm.job(10, 11, 12).step(JobStep.Kind.RANKS, 13);
    vm.process(10).is(ProgramKind.SHELL).savesFor(10);
    vm.process(11).is(ProgramKind.SHELL);
    vm.process(12).is(ProgramKind.LAUNCHER).childOf(11);
    vm.process(13).savesFor(2);
    vm.start().runTo(1.9);
    assertThat(vm.kernel.isPaused(11, Pause.Threads.ALL)).isTrue();
    assertThat(vm.secondOf("SIGTERM 11")).isBetween(2.0, 2.2);
    assertThat(vm.secondOf("resume 11 ALL")).isLessThan(2.3);
  }

  @Test
  void aRankThatOnlyComputesLivesUntilTheOneThatSavesHasEnded() {
    vm.job(10).step(JobStep.Kind.RANKS, 12, 13);
    vm.process(10).is(ProgramKind.SHELL).savesFor(10);
    vm.process(12).savesFor(2);
    assertThat(vm.start().secondOf("SIGTERM 13")).isBetween(2.0, 2.2);
    assertThat(vm.log.with("sent SIGTERM"))
        .containsExactly("info: sent SIGTERM to 2 processes of the jobs");
  }

  @Test
  void aWorkerWhoseSigtermCameLateHasItsTimeFromThen() {
    vm.grace = GracePeriod.AUTO_OTHER;
    vm.notice = 300;
    vm.job(10, 11).step(JobStep.Kind.RANKS, 12);
    vm.process(10).savesFor(8);
    vm.process(11).savesFor(1000);
    scheduler.job(10).reachesOnlyItsTasks();
    assertThat(vm.start().secondOf("SIGTERM 11")).isBetween(8.0, 8.3);
    assertThat(vm.secondOf(() -> !vm.isSpared(11))).isBetween(28.0, 28.3);
  }

  @Test
  void aSigtermThatIsRefusedIsSaidAndNotTakenForDelivered() {
    vm.process(30).refusesSignals = true;
    vm.start().terminateHolders(30, 31);
    vm.runTo(1);
    assertThat(vm.log.with("SIGTERM")).containsExactly("warning: cannot send SIGTERM to pid 30");
    assertThat(vm.jobs.sigterms().deliveries())
        .containsExactly(new Sigterms.Delivery(vm.process(31).id, false));
  }

  @ParameterizedTest
  @CsvSource({"signalTargets, 0.5", "signal, 1", "pauseOnly, 1"})
  void aCallToTheKernelThatHangsHoldsUpTheHandOverOnlySoLong(String call, double second) {
    vm.job(10).rerunnable = false;
    vm.process(10).savesFor(5);
    vm.kernel.hanging.add(call);
    assertThat(vm.start().secondOf(vm.jobs::areHandedOver)).isBetween(second, second + 0.1);
  }

  @Test
  void aSupervisorThatHasAlreadyGoneIsNoCauseForAWarning() {
    vm.kernel.pauseProblem = "ptrace: No such process (errno 3)";
    vm.job(10);
    vm.process(10).savesFor(2);
    vm.start().recorded(10);
    assertThat(vm.log.with("cannot pause")).isEmpty();
  }
}
