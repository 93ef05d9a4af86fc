package lustreguard.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import lustreguard.linux.Disposition;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProgramKind;
import lustreguard.scheduler.JobStep;
import lustreguard.time.GracePeriod;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who is taken to be saving, and who is spared for a save. */
class SaveWatchTest {
  private final ScriptedEviction vm = new ScriptedEviction();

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
    assertThat(vm.isSpared(15)).isTrue();
    assertThat(vm.secondOf(() -> !vm.isSpared(10))).isBetween(end, end + 0.3);
    assertThat(vm.isSpared(15)).isFalse();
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
    assertThat(vm.isSpared(15)).isEqualTo(isWaitedFor);
    vm.runTo(16.5);
    assertThat(vm.isSpared(15)).isFalse();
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

  @ParameterizedTest
  @CsvSource({"true, true", "false, false"})
  void aSaversAncestorIsSparedOnlyIfItsDeathWouldEndTheSave(
      boolean takesOthersAlong, boolean isSpared) {
    vm.process(20).takesOthersAlong = takesOthersAlong;
    vm.process(30).childOf(20).savesFor(5);
    vm.start().terminateHolders(30);
    vm.runTo(4);
    assertThat(vm.isSpared(20)).isEqualTo(isSpared);
    vm.runTo(5.5);
    assertThat(vm.isSpared(20)).isFalse();
  }

  @Test
  void aHolderThatSavesSparesNoOtherHolder() {
    vm.process(30).savesFor(5);
    vm.process(31).ignoresSigterm();
    vm.start().terminateHolders(30, 31);
    vm.runTo(4);
    assertThat(vm.isSpared(30)).isTrue();
    assertThat(vm.isSpared(31)).isFalse();
  }

  @Test
  void whileOneOfAJobsProcessesSavesEvenThoseThatIgnoreSigtermAreSpared() {
    vm.job(10).step(JobStep.Kind.RANKS, 12);
    vm.process(10).savesFor(5);
    vm.process(12).ignoresSigterm();
    vm.start().runTo(4);
    assertThat(vm.isSpared(12)).isTrue();
    assertThat(vm.secondOf(() -> !vm.isSpared(12))).isBetween(5.0, 5.3);
  }

  @ParameterizedTest
  @CsvSource({"30, 35", "31, 20"})
  void onATerminateOnlyWritesInItsOwnSessionGiveAHolderMoreTime(int session, double end) {
    vm.grace = GracePeriod.AUTO_OTHER;
    vm.notice = 300;
    vm.process(30).savesFor(1000).session = 30;
    vm.process(31).savesFor(1000).session = session;
    vm.process(31).writesUntil = 25;
    vm.start().terminateHolders(30, 31);
    vm.runTo(1);
    assertThat(vm.secondOf(() -> !vm.isSpared(30))).isBetween(end, end + 0.3);
  }

  @Test
  void aHandlerThatShowsOnlyAfterTheSigtermCountsAndIsSavedForASuccessor() {
    vm.process(30).afterSigterm = () -> vm.process(30).onSigterm = Disposition.HANDLED;
    vm.start().terminateHolders(30);
    vm.runTo(1);
    assertThat(vm.isSpared(30)).isTrue();
    vm.process(30).onSigterm = Disposition.IGNORED;
    vm.start().terminateHolders(30);
    vm.runTo(4);
    assertThat(vm.isSpared(30)).isTrue();
    assertThat(vm.sigterms()).containsExactly("SIGTERM 30");
  }

  @ParameterizedTest
  @CsvSource({"HANDLED, true", "IGNORED, false"})
  void onlyThoseThatMayBeSavingAreSurveyed(Disposition shown, boolean isSurveyed) {
    vm.process(30).ignoresSigterm().onSigterm = shown;
    vm.start().terminateHolders(30);
    vm.runTo(10);
    assertThat(vm.kernel.surveys).isBetween(isSurveyed ? 40 : 0, isSurveyed ? 50 : 0);
  }

  @ParameterizedTest
  @CsvSource({
    "HANDLED, false, 0.1, 0.11",
    "HANDLED, true, 1.1, 1.11",
    "DEFAULT, true, 1.1, 1.11",
    "IGNORED, true, 0.1, 0.1"
  })
  void aKillWaitsForASurveyOfThoseThatMayBeSavingButOnlyForASecond(
      Disposition shown, boolean hangs, double from, double to) {
    assertThat(
            secondOfAnswer(
                shown, hangs, (asked, tick) -> vm.jobs.saves().knowsSaversSince(asked, tick)))
        .isBetween(from, to);
    assertThat(vm.kernel.surveys).isEqualTo(hangs ? 0 : 1);
  }

  @ParameterizedTest
  @CsvSource({"false, 0.1", "true, 0.3"})
  void theRecordWaitsForASurveyOfWhoHasEndedButOnlyBriefly(boolean hangs, double second) {
    assertThat(
            secondOfAnswer(
                Disposition.IGNORED,
                hangs,
                (asked, tick) -> vm.jobs.saves().knowsFatesSince(asked, tick)))
        .isBetween(second, second + 0.01);
    assertThat(vm.kernel.surveys).isEqualTo(hangs ? 0 : 1);
  }

  @Test
  void withAFixedGraceAKillWaitsForNoSurvey() {
    vm.grace = GracePeriod.fixed(Duration.ofSeconds(3));
    assertThat(
            secondOfAnswer(
                Disposition.HANDLED,
                true,
                (asked, tick) -> vm.jobs.saves().knowsSaversSince(asked, tick)))
        .isEqualTo(0.1);
  }

  /** Asks from second 0.1 on, of a holder that has outlived its SIGTERM. */
  private double secondOfAnswer(
      Disposition shown, boolean hangs, BiPredicate<Moment, Tick> question) {
    vm.process(30).ignoresSigterm().onSigterm = shown;
    vm.start().terminateHolders(30);
    vm.runTo(0.1);
    if (hangs) {
      vm.kernel.hanging.add("relatives");
    }
    Moment asked = vm.kernel.loop.now();
    AtomicBoolean isAnswered = new AtomicBoolean();
    vm.kernel.loop.tell(() -> vm.inEachTurn = tick -> isAnswered.set(question.test(asked, tick)));
    return vm.secondOf(isAnswered::get);
  }

  @Test
  void whatWasInTheSessionBeforeTheSaverIsNotItsOffspring() {
    vm.process(30).savesFor(1).session = 20;
    vm.process(25).session = 20;
    vm.process(25).writesUntil = 100;
    vm.start().terminateHolders(30);
    vm.runTo(4);
    assertThat(vm.isSpared(25)).isFalse();
  }

  @Test
  void aChildThatLeavesTheSessionIsFollowedAfterTheSaverHasEnded() {
    vm.process(30).savesFor(1).session = 30;
    vm.start().terminateHolders(30);
    vm.secondOf("SIGTERM 30");
    vm.process(35).childOf(30).writesUntil = 100;
    vm.runTo(0.9);
    vm.process(35).childOf(1);
    vm.runTo(20);
    assertThat(vm.isSpared(35)).isTrue();
  }

  @Test
  void onATerminateWhatWasWrittenBeforeTheSigtermGivesNoTime() {
    vm.grace = new GracePeriod(Duration.ofSeconds(3), GracePeriod.Extension.WHILE_WRITING);
    vm.process(30).savesFor(1000).writesUntil = 1;
    vm.start().runTo(1);
    vm.terminateHolders(30);
    vm.runTo(2);
    assertThat(vm.secondOf(() -> !vm.isSpared(30))).isBetween(4.0, 4.01);
  }

  @Test
  void aSaverThatCouldNotBeReadIsSparedOnlyUntilItShowsNoHandler() {
    vm.process(30).ignoresSigterm();
    vm.kernel.hanging.add("signalTargets");
    vm.start().terminateHolders(30);
    vm.secondOf("SIGTERM 30");
    vm.kernel.hanging.clear();
    assertThat(vm.isSpared(30)).isTrue();
    assertThat(vm.secondOf(() -> !vm.isSpared(30))).isLessThan(2.5);
  }

  @Test
  void aChildThatNoLongerBelongsToASaverIsNotSpared() {
    vm.process(30).savesFor(20).session = 30;
    vm.start().terminateHolders(30);
    vm.secondOf("SIGTERM 30");
    vm.process(35).childOf(30);
    vm.runTo(1);
    assertThat(vm.isSpared(35)).isTrue();
    vm.process(35).childOf(1);
    vm.runTo(2);
    assertThat(vm.isSpared(35)).isFalse();
  }

  @Test
  void theChildOfAProcessThatWasThereBeforeIsNoOrphanOfASaver() {
    vm.process(20).session = 20;
    vm.process(30).savesFor(1).session = 20;
    vm.process(35).childOf(20).session = 20;
    vm.process(35).writesUntil = 100;
    vm.start().terminateHolders(30);
    vm.runTo(4);
    assertThat(vm.isSpared(35)).isFalse();
  }

  @Test
  void killingTheScriptAboveASaverCutsTheSaveShort() {
    vm.job(10, 11);
    vm.process(10).is(ProgramKind.SHELL).ignoresSigterm();
    vm.process(11).savesFor(2);
    vm.start().runTo(1);
    vm.jobs.saves().willKill(List.of(vm.process(10).id));
    vm.jobs.signalled().of(vm.process(10).id).sawKill(true);
    vm.process(10).exit();
    assertThat(vm.recorded(10).fate()).isEqualTo("cut-short");
  }
}
