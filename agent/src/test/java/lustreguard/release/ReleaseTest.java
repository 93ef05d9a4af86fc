package lustreguard.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProcessInfo;
import lustreguard.node.Holder;
import lustreguard.node.Role;
import lustreguard.record.Outcome;
import lustreguard.record.Step;
import lustreguard.simulation.ModelStore;
import lustreguard.state.Progress;
import lustreguard.state.SavedFileSystem;
import lustreguard.testing.InMemory;
import lustreguard.time.Moment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What stands in a release's way, and what it tells hooks. The notice comes at second 1. */
class ReleaseTest {
  private final Map<String, Map<String, String>> environments = new HashMap<>();
  private final List<String> hookRuns = new ArrayList<>();
  private VirtualAgent vm;

  @BeforeEach
  void mount(@TempDir(factory = InMemory.class) Path root) throws IOException {
    vm = new VirtualAgent(root, "2.15");
    vm.hooks =
        (phase, environment, deadline, log) -> {
          hookRuns.add(phase);
          environments.put(phase, environment);
        };
  }

  private static ProcessInfo process(int pid) {
    return new ProcessInfo(new ProcessId(pid, 1), 1, 20001, "other", false);
  }

  @Test
  void hooksAreToldOfTheEventAndRunOnceThoughTheAgentRestarts() {
    vm.start().preemptAt(31);
    vm.runTo(2);
    vm.start().runTo(5);
    assertThat(hookRuns).containsExactly("before", "after");
    assertThat(environments.get("before"))
        .containsEntry("LUSTRE_GUARD_SECONDS_LEFT", "29")
        .containsEntry("LUSTRE_GUARD_GRACE_SECONDS", "3")
        .containsEntry("LUSTRE_GUARD_MOUNTS", "/lustre")
        .doesNotContainKey("LUSTRE_GUARD_OUTCOME");
    assertThat(environments.get("after")).containsEntry("LUSTRE_GUARD_OUTCOME", "released");
  }

  @ParameterizedTest
  @CsvSource({"2, 2", "100, 4"})
  void aBeforeHookKeepsTheMountForTheGraceAtMost(double ends, double second) {
    vm.hooks = (phase, environment, deadline, log) -> vm.blockUntil(ends);
    vm.start().preemptAt(31);
    assertThat(vm.secondOf("unmount")).isBetween(second, second + 0.3);
  }

  @Test
  void aKilledHolderThatCannotExitIsThawedAndThenHasItsFuseAborted() {
    vm.hideAHolder();
    vm.node.mayExit = () -> false;
    vm.start().preemptAt(31);
    double unmounted = vm.secondOf("unmount");
    assertThat(vm.secondOf("thaw") - unmounted).isBetween(0.25, 0.5);
    assertThat(vm.secondOf("abort FUSE") - unmounted).isBetween(1.0, 1.3);
    vm.runTo(6);
    assertThat(vm.lastRecord().summary()).contains("pid 4711 has not finished exiting");
    assertThat(vm.node.deeds).as("the cause is known").doesNotContain("SIGKILL 50");
  }

  @Test
  void aTracerIsLetRunForASecondBeforeItIsKilled() {
    vm.node.lastUnmount = () -> {};
    vm.node.mayExit = () -> false;
    vm.node.tracers = List.of(new Holder(process(70), "user", "a tracer", Role.ORDINARY));
    vm.start().preemptAt(31);
    double continued = vm.secondOf("SIGCONT 70");
    assertThat(vm.secondOf("SIGKILL 70") - continued).isBetween(1.0, 1.6);
    assertThat(vm.node.deeds).containsOnlyOnce("SIGCONT 70");
  }

  @Test
  void onlyOrdinaryUsersAreSweptAndOnlyAfterAQuietSecond() {
    vm.hideAHolder();
    vm.start().preemptAt(31);
    double unmounted = vm.secondOf("unmount");
    assertThat(vm.secondOf("SIGKILL 50") - unmounted).isBetween(1.0, 1.4);
    vm.runTo(6);
    assertThat(vm.node.deeds).doesNotContain("SIGKILL 60", "thaw", "abort FUSE");
    assertThat(vm.lastRecord().summary()).contains("something that /proc does not show holds it");
    assertThat(vm.lastRecord().fileSystems().get(0).steps())
        .extracting(Step::name)
        .containsOnlyOnce("sweep");
  }

  @Test
  void nobodyIsSweptForAnEventThatIsNoLongerListed() {
    vm.hideAHolder();
    vm.start().preemptAt(31);
    vm.runTo(1.5);
    vm.cancel();
    vm.runTo(10);
    assertThat(vm.node.deeds).doesNotContain("SIGKILL 50");
  }

  @Test
  void nobodyIsSweptWhileAServerDoesNotAnswer() throws IOException {
    vm.hideAHolder();
    vm.node.silence("OST0000", "DISCONN");
    vm.start().preemptAt(31);
    vm.runTo(8);
    assertThat(vm.node.deeds).contains("unmount /lustre").doesNotContain("SIGKILL 50");
  }

  @Test
  void aKillThatIsRefusedIsSaidOnceAndSentAgain() {
    vm.node.jobHasFinished = () -> false;
    vm.node.lastUnmount = () -> {};
    vm.node.refusedKills = 3;
    vm.start().preemptAt(31);
    assertThat(vm.secondOf("SIGKILL")).isLessThan(5.5);
    assertThat(vm.log.with("cannot send SIGKILL to pid 4711")).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"3, 3", "100, 6"})
  void anotherProcessesReleaseIsWaitedForButNotBeyondItsOwnTime(double unlocks, double second) {
    vm.store.isLockedElsewhere = true;
    vm.loop.after(Duration.ofSeconds((long) unlocks), () -> vm.store.isLockedElsewhere = false);
    vm.start().preemptAt(31);
    assertThat(vm.secondOf("SIGTERM")).isBetween(second, second + 0.1);
    assertThat(vm.log.with("another process is releasing")).hasSize(1);
  }

  @Test
  void theLockIsHeldUntilTheOutcome() {
    vm.node.jobHasFinished = () -> false;
    vm.start().preemptAt(31);
    vm.runTo(3.9);
    assertThat(vm.store.isLocked).isTrue();
    vm.runTo(5);
    assertThat(vm.store.isLocked).isFalse();
  }

  @Test
  void aClientThatWentWhileNoAgentRanIsNotCalledReleased() {
    vm.node.lastUnmount = () -> {};
    vm.start().preemptAt(31);
    vm.runTo(1.5);
    vm.node.remove("llite|osc|mdc");
    vm.start().secondOf(() -> vm.isAcknowledged);
    assertThat(vm.lastRecord().outcome()).isEqualTo(Outcome.UNCONFIRMED);
    assertThat(vm.lastRecord().summary()).contains("while the agent was not running");
  }

  @Test
  void aSuccessorKeepsTheGracePeriodsEndAndTheVictims() {
    vm.node.jobHasFinished = () -> false;
    vm.start().preemptAt(31);
    vm.runTo(2.5);
    assertThat(vm.start().secondOf("SIGKILL")).isBetween(4.0, 4.1);
    vm.secondOf(() -> vm.isAcknowledged);
    assertThat(vm.node.deeds).containsOnlyOnce("SIGTERM");
    assertThat(vm.lastRecord().durationMs()).isBetween(3000L, 3200L);
    assertThat(vm.lastRecord().summary()).contains("1 killed, 1 while saving");
  }

  @ParameterizedTest
  @CsvSource({"31, 4", "10, 2.5"})
  void whatIsStillHeldIsReportedSoonerAsTheDeadlineNears(long deadline, double second) {
    vm.node.lastUnmount = () -> {};
    vm.start().preemptAt(deadline);
    assertThat(vm.secondOf(() -> !vm.records.isEmpty())).isBetween(second, second + 0.1);
    assertThat(vm.lastRecord().outcome()).isEqualTo(Outcome.LOCKS_DROPPED);
    assertThat(vm.isAcknowledged).isFalse();
  }

  @Test
  void aCommandThatWaitedForAnotherReleaseGivesNoSecondGraceOrSigterm() {
    vm.node.jobHasFinished = () -> false;
    vm.start().preemptAt(31);
    vm.runTo(2);
    vm.store.isLockedElsewhere = true;
    vm.start().list(vm.event("2", "Preempt", 33));
    vm.runTo(3.5);
    vm.store.isLockedElsewhere = false;
    assertThat(vm.secondOf("SIGKILL")).isBetween(4.0, 4.1);
    assertThat(vm.node.deeds).containsOnlyOnce("SIGTERM");
  }

  @Test
  void aLaterEventsReleaseHasItsOwnRecordAndRemembersWhatIsStillToBeRestored() {
    vm.start().preemptAt(31);
    vm.runTo(2);
    vm.start().list(vm.event("2", "Preempt", 33));
    vm.runTo(5);
    assertThat(vm.records).extracting(record -> record.fileSystems().size()).containsExactly(1, 0);
    assertThat(vm.log.with(") no guarded file system is mounted")).hasSize(1);
    assertThat(vm.saved().released())
        .flatExtracting(SavedFileSystem::points)
        .containsExactly("/lustre");
    vm.start().runTo(8);
    assertThat(vm.saved().released()).hasSize(1);
  }

  @Test
  void theAfterHookRunsForEachNewOutcomeButNotAgainAfterARestart() {
    Runnable teardown = vm.node.lastUnmount;
    vm.node.lastUnmount = () -> {};
    vm.start().preemptAt(31);
    vm.runTo(5);
    vm.start().runTo(10);
    assertThat(hookRuns).containsExactly("before", "after");
    teardown.run();
    vm.secondOf(() -> vm.isAcknowledged);
    assertThat(hookRuns).containsExactly("before", "after", "after");
    assertThat(vm.lastRecord().fileSystems().get(0).steps())
        .extracting(Step::name)
        .doesNotHaveDuplicates();
  }

  @Test
  void whatIsSavedForASuccessorIsTheReleaseAsItStands() {
    vm.node.lastUnmount = () -> {};
    vm.node.jobHasFinished = () -> false;
    vm.start().preemptAt(31);
    for (double second : List.of(1.5, 4.5, 8.0)) {
      vm.runTo(second);
      assertThat(vm.saved().report().fileSystems())
          .usingRecursiveFieldByFieldElementComparatorIgnoringFields("steps")
          .isEqualTo(
              vm.agent
                  .evictions()
                  .latestRelease()
                  .orElseThrow()
                  .report(vm.loop.now())
                  .fileSystems());
    }
  }

  @Test
  void aCallerThatWillGiveUpHasItsHoldersKilledInTime() {
    vm.node.jobHasFinished = () -> false;
    vm.start().list(vm.event("1", "Terminate", 301));
    vm.runTo(2);
    vm.loop.tell(
        () ->
            vm.agent
                .evictions()
                .latestRelease()
                .orElseThrow()
                .finishBy(new Moment(12_000_000_000L)));
    assertThat(vm.secondOf("SIGKILL")).isBetween(7.0, 7.1);
  }

  @Test
  void aClientThatCannotBeListedAfterItsEndIsReportedAsHeldAndNotAcknowledged() {
    vm.node.lastUnmount =
        () -> {
          vm.node.remove("llite|osc|mdc");
          vm.node.jam("llite");
        };
    vm.start().preemptAt(31);
    vm.secondOfRecord();
    assertThat(vm.lastRecord().summary()).contains("whether it is gone cannot be read");
    assertThat(vm.isAcknowledged).isFalse();
  }

  @Test
  void whatAnotherProcessHasSavedSinceTheAgentStartedCounts() {
    vm.node.jobHasFinished = () -> false;
    vm.start().preemptAt(31);
    vm.runTo(2.5);
    Progress others = vm.saved();
    vm.store.forget(Progress.FILE);
    vm.start();
    vm.store.write(Progress.FILE, others);
    assertThat(vm.secondOf("SIGKILL")).isBetween(4.0, 4.1);
    assertThat(vm.node.deeds).containsOnlyOnce("SIGTERM");
  }

  @Test
  void aLaterEventsReleaseHasAGracePeriodOfItsOwn() {
    vm.node.jobHasFinished = () -> false;
    vm.start().preemptAt(31);
    vm.runTo(2.5);
    vm.start().list(vm.event("2", "Preempt", 33));
    assertThat(vm.secondOf("SIGKILL")).isBetween(6.0, 6.1);
  }

  @Test
  void aHolderThatWasExitingAlreadyIsNamedAndRulesOutASweep() {
    vm.hideAHolder();
    vm.node.addHolder(20, Role.ORDINARY).isExiting = true;
    vm.start().preemptAt(31);
    vm.runTo(6);
    assertThat(vm.lastRecord().summary()).contains("pid 20 has not finished exiting");
    assertThat(vm.node.deeds).doesNotContain("SIGKILL 50", "SIGTERM 20");
  }

  @Test
  void whenStateDirStopsAnsweringWhatWasReadAtTheStartCounts() {
    vm.node.jobHasFinished = () -> false;
    vm.start().preemptAt(31);
    vm.runTo(1.5);
    vm.start().runTo(1.9);
    vm.store.health = ModelStore.Health.DEAD;
    assertThat(vm.secondOf("SIGKILL")).isBetween(4.0, 4.1);
    assertThat(vm.node.deeds).containsOnlyOnce("SIGTERM");
  }

  @Test
  void aSuccessorSavesNothingUntilItKnowsAsMuchAsIsSaved() {
    vm.node.jobHasFinished = () -> false;
    vm.start().preemptAt(31);
    vm.runTo(1.5);
    vm.node.faults.put("ownMounts", () -> vm.blockUntil(1000));
    vm.start().runTo(2.3);
    vm.loop.tell(vm.agent.evictions()::close);
    vm.runTo(3);
    assertThat(vm.saved().fileSystems()).hasSize(1);
  }

  @Test
  void withNothingMountedAnAfterHookStillHasOnlyTheGraceOfATerminate() {
    vm.node.mounts.remove(vm.node.lustre());
    vm.node.tearDownIfUnmounted();
    vm.hooks =
        (phase, environment, deadline, log) -> vm.blockUntil(phase.equals("after") ? 1000 : 0);
    vm.start().list(vm.event("1", "Terminate", 301));
    assertThat(vm.secondOf(() -> vm.isAcknowledged)).isBetween(21.0, 21.1);
  }
}
