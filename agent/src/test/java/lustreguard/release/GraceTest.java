package lustreguard.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import lustreguard.linux.Disposition;
import lustreguard.node.Role;
import lustreguard.record.FileSystemReport;
import lustreguard.record.Outcome;
import lustreguard.record.Step;
import lustreguard.record.Victim;
import lustreguard.simulation.ModelStore;
import lustreguard.testing.InMemory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Who gets SIGTERM, and how long each has. The notice comes at second 1, and pid 4711 ends at once.
 */
class GraceTest {
  private VirtualAgent vm;

  @BeforeEach
  void mount(@TempDir(factory = InMemory.class) Path root) throws IOException {
    vm = new VirtualAgent(root, "2.15");
    vm.useDefaultGrace();
  }

  private FakeHolder holder(int pid) {
    return vm.node.addHolder(pid, Role.ORDINARY);
  }

  private void preempt() {
    vm.start().preemptAt(31);
  }

  @Test
  void whileOneSavesTheOthersAreKilledOnTimeAndTheRecordNamesEach() {
    holder(10).savesUntil(vm.from(12));
    holder(20).ignoresSigterm();
    preempt();
    assertThat(vm.secondOf("SIGKILL 20")).isBetween(4.0, 4.1);
    assertThat(vm.secondOf("unmount")).isBetween(12.0, 12.4);
    vm.secondOfRecord();
    assertThat(vm.node.searches).isLessThan(10);
    assertThat(vm.node.deeds)
        .filteredOn(deed -> deed.startsWith("SIGKILL"))
        .containsExactly("SIGKILL 20");
    assertThat(vm.log.with("sending SIGTERM to 3 holders, to end within 3"))
        .singleElement()
        .asString()
        .endsWith("or longer if saving");
    assertThat(vm.log.with("killing 1 holder whose time is over")).hasSize(1);
    assertThat(vm.log.with("the mount stays for those that are still saving")).hasSize(1);
    FileSystemReport report = vm.lastRecord().fileSystems().get(0);
    assertThat(report.victims())
        .extracting(victim -> victim.pid() + " " + victim.signal() + " " + victim.fate())
        .containsExactlyInAnyOrder("4711 SIGTERM saved", "10 SIGTERM saved", "20 SIGKILL ended");
    assertThat(report.steps())
        .extracting(Step::name)
        .containsExactly("ask", "kill", "unmount", "prove");
    assertThat(report.steps().get(0).durationMs()).isBetween(11_000L, 11_400L);
  }

  @Test
  void aSaverThatHoldsNothingJustNowKeepsTheMount() {
    holder(10).savesUntil(vm.from(12)).holds = () -> !vm.node.deeds.contains("SIGTERM 10");
    preempt();
    assertThat(vm.secondOf("unmount")).isBetween(12.0, 12.4);
  }

  @Test
  void oneThatLetsGoAndLivesOnIsNeitherKilledNorCalledAnObstacle() {
    vm.node.lastUnmount = () -> {};
    holder(10).ignoresSigterm().holds = () -> vm.loop.second() < 2;
    preempt();
    vm.secondOfRecord();
    assertThat(vm.node.deeds).doesNotContain("SIGKILL 10", "thaw");
    assertThat(vm.lastRecord().summary()).doesNotContain("pid 10");
  }

  @Test
  void oneThatTurnsUpDuringASaveGetsNoSigtermAndStaysAsLong() {
    holder(10).savesUntil(vm.from(12));
    holder(20).holds = vm.from(2);
    preempt();
    assertThat(vm.secondOf("SIGKILL 20")).isBetween(12.0, 12.4);
    assertThat(vm.node.deeds).doesNotContain("SIGTERM 20");
  }

  @Test
  void aHookHasOnlyTheTimeThatEverybodyHasAndGetsNoSigterm() {
    holder(10).savesUntil(vm.from(12));
    vm.node.addHolder(20, Role.OWN_CHILD);
    preempt();
    assertThat(vm.secondOf("SIGKILL 20")).isBetween(4.0, 4.1);
    assertThat(vm.node.deeds).doesNotContain("SIGTERM 20");
  }

  @Test
  void whatAHookLeavesBehindIsFoundBeforeTheUnmount() {
    vm.hooks = (phase, environment, deadline, log) -> vm.blockUntil(2);
    holder(20).holds = vm.from(1.5);
    preempt();
    vm.secondOf("unmount");
    assertThat(vm.node.deeds).contains("SIGKILL 20");
  }

  @ParameterizedTest
  @CsvSource({"2, 4", "12, 15"})
  void aFuseDaemonGetsSigtermAfterTheJobsAndAfterALongSaveATimeOfItsOwn(
      double saved, double killed) {
    holder(10).savesUntil(vm.from(saved));
    vm.node.addHolder(20, Role.FUSE_DAEMON).ignoresSigterm();
    preempt();
    assertThat(vm.secondOf("SIGTERM 20")).isBetween(saved, saved + 0.4);
    assertThat(vm.secondOf("SIGKILL 20")).isBetween(killed - 0.2, killed + 0.4);
  }

  @Test
  void aDaemonGetsNoSigtermAndIsKilledOnlyHalfASecondAfterTheLastOtherHolder() {
    vm.node.lastUnmount = () -> {};
    vm.node.addHolder(20, Role.DAEMON);
    holder(30).holds = vm.from(1.3);
    preempt();
    double other = vm.secondOf("SIGKILL 30");
    assertThat(vm.secondOf("SIGKILL 20") - other).isBetween(0.49, 0.8);
    assertThat(vm.node.deeds).doesNotContain("SIGTERM 20");
  }

  @ParameterizedTest
  @CsvSource({"2, 2, 5", "6, 6, 9"})
  void oneThatCouldNotBeReadAtFirstHasItsSigtermAndItsTimeWhenItCanBe(
      double readable, double terminated, double killed) {
    vm.node.lastUnmount = () -> {};
    holder(20).ignoresSigterm().isReadable = vm.from(readable);
    preempt();
    assertThat(vm.secondOf("SIGTERM 20")).isBetween(terminated, terminated + 0.3);
    assertThat(vm.secondOf("SIGKILL 20")).isBetween(killed, killed + 0.6);
  }

  @Test
  void oneThatCanNeverBeReadHoldsUpTheUnmountForThreeSecondsAndIsNamed() {
    vm.node.lastUnmount = () -> {};
    holder(20).isReadable = () -> false;
    vm.start().list(vm.event("1", "Terminate", 301));
    assertThat(vm.secondOf("unmount")).isBetween(4.0, 4.1);
    assertThat(vm.node.searches).isBetween(100, 160);
    vm.secondOfRecord();
    assertThat(vm.lastRecord().summary()).contains("pid 20 cannot be read yet, and may hold it");
  }

  @Test
  void theJournalSaysWhenNoJobHoldsIt() {
    vm.node.deeds.add("SIGKILL");
    preempt();
    vm.secondOfRecord();
    assertThat(vm.log.with("no job holds it")).hasSize(1);
    assertThat(vm.log.with("sending SIGTERM")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"false, 4, out of memory", "true, 11, the search for its holders does not answer"})
  void aSearchThatFailsOrHangsIsReportedAndNothingIsUnmountedBlind(
      boolean hangs, double second, String reason) {
    vm.node.faults.put(
        "holders",
        () -> {
          vm.blockUntil(hangs ? 1000 : 0);
          throw new IOException("out of memory");
        });
    preempt();
    assertThat(vm.secondOfRecord()).isBetween(second, second + 0.1);
    assertThat(vm.lastRecord().outcome()).isEqualTo(Outcome.HELD);
    assertThat(vm.lastRecord().summary()).contains(reason);
    assertThat(vm.node.deeds).doesNotContain("unmount /lustre");
    vm.node.faults.clear();
    vm.secondOf(() -> vm.isAcknowledged);
  }

  @Test
  void aSearchThatHangsAtTheEndOfTheGraceHoldsUpTheKillForASecond() {
    holder(20).ignoresSigterm();
    preempt();
    vm.runTo(3);
    vm.node.faults.put("holders", () -> vm.blockUntil(1000));
    assertThat(vm.secondOf("SIGKILL 20")).isBetween(5.0, 5.1);
  }

  @Test
  void aKillThatHangsIsSentAgain() {
    vm.node.lastUnmount = () -> {};
    vm.node.hangingKills = 1;
    holder(20).ignoresSigterm();
    preempt();
    assertThat(vm.secondOf("unmount")).isBetween(5.0, 5.1);
    assertThat(vm.secondOf("SIGKILL 20")).isLessThan(5.2);
  }

  @ParameterizedTest
  @CsvSource({"26.3, 26.3", "1000, 26.5"})
  void theLastFlushWaitsForAKilledWriterToExitButOnlyForHalfASecond(double exits, double second) {
    vm.node.jobHasFinished = () -> false;
    vm.node.mayExit = vm.from(exits);
    preempt();
    assertThat(vm.secondOf("unmount")).isBetween(second, second + 0.1);
  }

  @Test
  void aSuccessorSparesTheSaverAndSendsNoSigtermToItsHelper() {
    FakeHolder saver = holder(10).savesUntil(vm.from(12));
    holder(20).holds = vm.from(2);
    preempt();
    vm.runTo(3);
    saver.onSigterm = Disposition.IGNORED;
    assertThat(vm.start().secondOf("unmount")).isBetween(12.0, 12.4);
    assertThat(vm.node.deeds)
        .containsOnlyOnce("SIGTERM 10")
        .doesNotContain("SIGKILL 10", "SIGTERM 20");
    assertThat(vm.log.with("resuming the release that began 3")).hasSize(1);
  }

  @Test
  void aStateDirThatDoesNotAnswerIsWaitedForOnce() {
    preempt();
    vm.runTo(0.9);
    vm.store.health = ModelStore.Health.DEAD;
    assertThat(vm.secondOf("SIGTERM")).isBetween(1.5, 1.6);
    assertThat(vm.secondOf("unmount")).isLessThan(1.6);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void onASlowDiskNothingIsSignalledOrUnmountedBeforeItIsSaved(boolean isHeld) {
    vm.store.isSlow = true;
    if (!isHeld) {
      vm.node.deeds.add("SIGKILL");
    }
    preempt();
    vm.secondOf(isHeld ? "SIGTERM" : "unmount");
    assertThat(vm.saved().fileSystems())
        .singleElement()
        .matches(part -> part.signalled().size() == (isHeld ? 1 : 0));
    assertThat(vm.secondOf("unmount")).isLessThan(1.5);
  }

  @Test
  void aSuccessorDoesNotGuessHowAHolderEndedWhileNoAgentRan() {
    FakeHolder ended = holder(10).ignoresSigterm();
    holder(20).ignoresSigterm();
    preempt();
    vm.runTo(2.5);
    ended.hasFinished = () -> true;
    vm.start().secondOfRecord();
    assertThat(vm.lastRecord().fileSystems().get(0).victims())
        .filteredOn(victim -> victim.pid() < 100)
        .extracting(Victim::fate)
        .containsExactly("", "ended");
  }

  @Test
  void aSearchThatFailsIsRepeatedTwentyTimesASecond() {
    vm.node.refuse("holders", "out of memory");
    preempt();
    vm.runTo(2);
    assertThat(vm.node.deeds).filteredOn("try"::equals).hasSizeBetween(15, 21);
  }

  @Test
  void aHandlerThatShowsAtTheLastMomentIsSeenBeforeAnybodyIsKilled() {
    FakeHolder late = holder(10).ignoresSigterm();
    late.onSigterm = Disposition.DEFAULT;
    preempt();
    vm.runTo(3.999);
    late.savesUntil(vm.from(8));
    vm.secondOf("unmount");
    assertThat(vm.node.deeds).doesNotContain("SIGKILL 10");
  }
}
