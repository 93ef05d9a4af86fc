package lustreguard.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import lustreguard.lustre.Parameter;
import lustreguard.node.Role;
import lustreguard.record.EventRecord;
import lustreguard.record.Outcome;
import lustreguard.record.Step;
import lustreguard.testing.InMemory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The notice comes with the poll at second 1. */
class FlushTest {
  private static final String OST = "lustrefs-OST0000";
  private static final String GIVE_UP = OST + " ACTIVE 0";
  private static final String RECONNECT = OST + " ACTIVE 1";

  private VirtualAgent vm;

  @BeforeEach
  void mount(@TempDir(factory = InMemory.class) Path root) throws IOException {
    vm = new VirtualAgent(root, "2.15");
  }

  private void evict(long mebibytes, double bandwidth, long deadline) {
    vm.start().runTo(0.99);
    vm.fill(mebibytes);
    vm.bandwidth = bandwidth;
    vm.preemptAt(deadline);
  }

  private void assertNothingIsLost() {
    vm.secondOf(() -> vm.isAcknowledged);
    assertThat(vm.node.deeds).noneMatch(deed -> deed.contains("ACTIVE"));
    assertThat(vm.lastRecord().outcome()).isEqualTo(Outcome.RELEASED);
    assertThat(vm.lastRecord().fileSystems().get(0).abandoned()).isEmpty();
  }

  @Test
  void littleIsWrittenAtOnceByDroppingEveryLock() {
    evict(8, 0, 4);
    assertThat(vm.secondOf("unmount")).isLessThan(1.1);
    assertNothingIsLost();
    assertThat(vm.node.deeds).noneMatch(deed -> deed.startsWith("sync"));
  }

  @Test
  void aBacklogKeepsItsLocksUntilItIsNearlyWritten() {
    evict(600, 100, 31);
    vm.runTo(6.5);
    assertThat(vm.node.drops).contains("lustrefs-MDT0000", "lustrefs-OST0001").doesNotContain(OST);
    assertThat(vm.secondOf("unmount")).isBetween(6.8, 7.3);
    assertNothingIsLost();
    assertThat(vm.node.drops).contains(OST);
    assertThat(vm.node.deeds).noneMatch(deed -> deed.contains("RPCS"));
    assertThat(vm.records).hasSize(1);
    assertThat(vm.lastRecord().fileSystems().get(0).steps())
        .extracting(Step::name)
        .containsExactly("ask", "kill", "flush", "unmount", "prove");
  }

  @Test
  void pagesThatWaitForASyncKeepTheirWholeWindow() {
    vm.node.jobHasFinished = () -> vm.loop.now().nanos() > 2_500_000_000L;
    vm.node.onSync = () -> vm.bandwidth = 300;
    evict(600, 0, 9);
    assertNothingIsLost();
    assertThat(vm.node.deeds).noneMatch(deed -> deed.contains("RPCS"));
  }

  @Test
  void whatArrivesJustBeforeTheMarginIsNotGivenUp() {
    evict(2870, 100, 31);
    assertNothingIsLost();
  }

  @Test
  void whatCannotArriveIsGivenUpLastAndTheRecordSaysSo() {
    evict(4096, 10, 31);
    assertThat(vm.secondOf(OST + " RPCS_IN_FLIGHT 1")).isBetween(11.0, 11.5);
    assertThat(vm.secondOf(GIVE_UP)).isBetween(27.0, 27.2);
    assertThat(vm.node.drops).doesNotContain(OST);
    assertThat(vm.secondOf(() -> vm.isAcknowledged)).isLessThan(28);
    assertThat(vm.node.deeds)
        .containsSubsequence("SIGTERM", "sync /lustre", GIVE_UP, RECONNECT, "unmount /lustre")
        .noneMatch(deed -> deed.contains("OST0001"));
    EventRecord record = vm.lastRecord();
    assertThat(record.outcome()).isEqualTo(Outcome.UNCONFIRMED);
    assertThat(record.abandonedBytes()).isBetween(3830 * VirtualAgent.MIB, 3840 * VirtualAgent.MIB);
    assertThat(record.summary()).contains("gave up 3.7 GiB of unwritten data on " + OST, "holes");
    assertThat(vm.log.with("giving up 3.7 GiB that " + OST)).hasSize(1);
  }

  @Test
  void aShortQueueVariesSoThatEveryFileGetsItsTurnAndIsShortestWhenGivenUp() {
    String shortest = OST + " RPCS_IN_FLIGHT 1";
    String longer = OST + " RPCS_IN_FLIGHT 2";
    evict(4096, 10, 31);
    assertThat(vm.secondOf(longer)).isBetween(12.0, 12.5);
    vm.runTo(25.1);
    assertThat(vm.node.deeds.stream().filter(deed -> deed.contains("RPCS")))
        .containsSequence(shortest, longer, shortest, longer)
        .endsWith(shortest);
    vm.node.deeds.clear();
    vm.secondOf(GIVE_UP);
    assertThat(vm.node.deeds).doesNotContain(longer);
  }

  @Test
  void theUnmountWaitsUntilTheTargetIsConnectedAgain() throws IOException {
    evict(4096, 10, 31);
    vm.secondOf(GIVE_UP);
    vm.node.write(".*OST0000.*/ost_server_uuid", OST + "_UUID\tEVICTED");
    vm.runTo(29);
    assertThat(vm.node.deeds).contains(RECONNECT).noneMatch(deed -> deed.startsWith("unmount"));
    vm.node.write(".*OST0000.*/ost_server_uuid", OST + "_UUID\tFULL");
    assertThat(vm.secondOf(() -> vm.isAcknowledged)).isLessThan(29.2);
    assertThat(vm.lastRecord().summary()).doesNotContain("EVICTED", "deactivated");
  }

  @Test
  void anOstThatNeverReconnectsLeavesTimeForTheUnmount() throws IOException {
    vm.node.silence("OST0000", "FULL");
    vm.start().preemptAt(31);
    vm.secondOf(GIVE_UP);
    vm.node.write(".*OST0000.*/ost_server_uuid", OST + "_UUID\tDISCONN");
    assertThat(vm.secondOf("unmount")).isLessThan(29);
  }

  @Test
  void aCheckpointIsNotMadeToWaitBehindASync() {
    vm.node.jobHasFinished = () -> false;
    evict(4096, 10, 31);
    assertThat(vm.secondOf("sync")).isGreaterThan(4);
    assertThat(vm.node.deeds).containsSubsequence("start writing", "SIGKILL", "sync /lustre");
  }

  @Test
  void dataThatIsNotMovingIsSyncedEvenDuringTheGracePeriod() {
    vm.node.jobHasFinished = () -> false;
    vm.node.onSync = () -> vm.bandwidth = 100;
    evict(500, 0, 31);
    assertThat(vm.secondOf("sync")).isLessThan(3.3);
    assertNothingIsLost();
  }

  @Test
  void idleLocksGoBackEverySecondWhileAJobIsStillSaving() {
    vm.node.jobHasFinished = () -> false;
    evict(0, 0, 31);
    vm.runTo(3.5);
    assertThat(vm.node.deeds).doesNotContain("SIGKILL");
    assertThat(vm.node.drops).filteredOn("lustrefs-MDT0000"::equals).hasSize(3);
  }

  @Test
  void aLittleDataIsSyncedAheadOfADropThatIsBusyWithTheCleanCache() throws IOException {
    vm.node.silence("OST0000", "FULL");
    vm.start().preemptAt(31);
    assertThat(vm.secondOf("sync")).isLessThan(1.1);
  }

  @Test
  void rpcsThatArriveSecondsApartAreNotTakenForAStandstill() {
    vm.maxUnwritten = Optional.of(Duration.ofSeconds(3));
    vm.node.jobHasFinished = () -> false;
    evict(32, 0, 11);
    for (int step = 1; step <= 4; step++) {
      vm.runTo(0.9 + 2 * step);
      vm.fill(32 - 8 * step);
    }
    assertNothingIsLost();
  }

  @Test
  void onAVerySlowLinkItGivesUpInTimeForTheLastRpcToEnd() {
    vm.maxUnwritten = Optional.of(Duration.ofSeconds(3));
    evict(100, 0, 31);
    vm.node.set(vm.node.target("OST0001"), Parameter.UNWRITTEN_BYTES, 9 * VirtualAgent.MIB);
    for (int step = 1; step <= 3; step++) {
      vm.runTo(1 + 5 * step);
      vm.fill(100 - 4 * step);
    }
    assertThat(vm.secondOf(GIVE_UP)).isBetween(19.0, 19.2);
    assertThat(vm.secondOf("lustrefs-OST0001 ACTIVE 0")).isBetween(19.0, 19.2);
  }

  @Test
  void aServerThatPausesIsNotTakenForAVerySlowLink() {
    vm.maxUnwritten = Optional.of(Duration.ofSeconds(3));
    evict(2000, 100, 31);
    vm.runTo(18);
    vm.bandwidth = 0;
    vm.runTo(25);
    vm.bandwidth = 100;
    assertNothingIsLost();
  }

  @Test
  void dataThatNoSyncCanReachIsLeftToTheTeardown() {
    vm.node.isCovered = true;
    vm.node.lastUnmount = () -> vm.bandwidth = 100;
    evict(500, 0, 31);
    assertThat(vm.secondOf("unmount")).isLessThan(2);
    vm.runTo(40);
    assertThat(vm.node.drops).contains(OST);
    assertThat(vm.node.deeds).doesNotContain(GIVE_UP);
  }

  @Test
  void aNetworkThatRecoversGetsItsQueueBack() {
    evict(4096, 10, 21);
    vm.secondOf(OST + " RPCS_IN_FLIGHT 1");
    vm.bandwidth = 500;
    assertNothingIsLost();
    assertThat(vm.node.deeds).contains(OST + " RPCS_IN_FLIGHT 8");
  }

  @Test
  void aFlushThatStopsAtTheLastMomentIsStillGivenUp() {
    evict(2800, 100, 31);
    vm.runTo(27.5);
    vm.bandwidth = 0;
    assertThat(vm.secondOf(GIVE_UP)).isLessThan(29);
  }

  @Test
  void nothingIsGivenUpOnceTheEventIsCancelled() {
    vm.node.lastUnmount = () -> {};
    evict(4096, 10, 21);
    vm.runTo(15);
    vm.cancel();
    vm.runTo(40);
    assertThat(vm.node.deeds).contains(OST + " RPCS_IN_FLIGHT 8").doesNotContain(GIVE_UP);
  }

  @Test
  void aPostponedDeadlinePostponesGivingUp() {
    evict(4096, 10, 21);
    vm.runTo(10);
    vm.preemptAt(51);
    assertThat(vm.secondOf(GIVE_UP)).isBetween(47.0, 47.2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"no date", "switched off", "dry run"})
  void withoutLeaveNothingIsGivenUpOrTuned(String why) {
    vm.options = new ReleaseOptions(!why.equals("switched off"), false);
    vm.dryRun = why.equals("dry run");
    vm.node.lastUnmount = () -> {};
    evict(4096, 10, why.equals("no date") ? -1 : 11);
    vm.runTo(20);
    assertThat(vm.node.deeds).noneMatch(deed -> deed.startsWith(OST));
    assertThat(vm.node.deeds.contains("unmount /lustre")).isEqualTo(!vm.dryRun);
    assertThat(vm.node.drops).doesNotContain(OST);
    assertThat(vm.isAcknowledged).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"FULL", "DISCONN"})
  void anOstThatIsDownIsReportedThenGivenUp(String state) throws IOException {
    vm.node.silence("OST0000", state);
    vm.node.lastUnmount = () -> {};
    vm.start().preemptAt(31);
    assertThat(vm.secondOf(() -> !vm.records.isEmpty())).isLessThan(7);
    assertThat(vm.lastRecord().summary()).contains("held", OST, "has not answered");
    assertThat(vm.node.drops).contains("lustrefs-MDT0000", "lustrefs-OST0001");
    assertThat(vm.secondOf(GIVE_UP)).isBetween(27.0, 27.2);
    vm.runTo(29);
    assertThat(vm.node.deeds.contains(RECONNECT)).isEqualTo(state.equals("FULL"));
    assertThat(vm.lastRecord().outcome()).as("it has not disconnected").isEqualTo(Outcome.HELD);
    assertThat(vm.lastRecord().abandonedBytes()).isEqualTo(8192);
  }

  @Test
  void aSuccessorReconnectsWhatItsPredecessorGaveUpAndReportsTheLoss() {
    evict(4096, 10, 21);
    vm.secondOf(GIVE_UP);
    vm.start();
    vm.secondOf(() -> vm.isAcknowledged);
    assertThat(vm.node.deeds)
        .containsOnlyOnce(GIVE_UP)
        .containsSubsequence(RECONNECT, "unmount /lustre");
    assertThat(vm.lastRecord().outcome()).isEqualTo(Outcome.UNCONFIRMED);
    assertThat(vm.lastRecord().abandonedBytes()).isGreaterThan(3900 * VirtualAgent.MIB);
  }

  @Test
  void aSuccessorThatFindsTheTargetDeactivatedWaitsForItsConnection() throws IOException {
    evict(4096, 10, 21);
    vm.secondOf(GIVE_UP);
    vm.node.failingWrites = Integer.MAX_VALUE;
    vm.start().runTo(18.9);
    assertThat(vm.node.deeds).noneMatch(deed -> deed.startsWith("unmount"));
    vm.node.failingWrites = 0;
    vm.secondOf(() -> vm.isAcknowledged);
    assertThat(vm.lastRecord().abandonedBytes()).isPositive();
  }

  @Test
  void withNoStateToReadTheUnmountLeavesTheConnectionHalfASecond() throws IOException {
    for (Path state : vm.node.find(".*OST0000.*/ost_server_uuid")) {
      Files.delete(state);
    }
    evict(4096, 10, 21);
    double activated = vm.secondOf(RECONNECT);
    assertThat(vm.secondOf("unmount") - activated).isBetween(0.5, 0.8);
  }

  @Test
  void theMdtGivesBackItsLocksFirstAndAnOstThatIsDownLast() throws IOException {
    vm.node.write(".*OST0000.*/ost_server_uuid", OST + "_UUID\tDISCONN");
    evict(0, 0, 31);
    vm.runTo(1.1);
    assertThat(vm.node.drops).startsWith("lustrefs-MDT0000", "lustrefs-OST0001", OST);
  }

  @Test
  void aSuccessorThatGivesUpTheLastRpcsStillReportsTheWholeLoss() {
    evict(4096, 10, 21);
    vm.secondOf(GIVE_UP);
    vm.fill(32);
    vm.bandwidth = 0.1;
    vm.node.lastUnmount = () -> {};
    vm.start();
    vm.secondOf(() -> vm.node.deeds.stream().filter(GIVE_UP::equals).count() == 2);
    vm.runTo(30);
    assertThat(vm.lastRecord().abandonedBytes()).isGreaterThan(3900 * VirtualAgent.MIB);
  }

  @Test
  void onASlowLinkTheLocksStayUntilOnlyHalfASecondsDataIsLeft() {
    vm.maxUnwritten = Optional.of(Duration.ofSeconds(3));
    evict(40, 4, 61);
    assertThat(vm.secondOf(() -> vm.node.drops.contains(OST))).isBetween(10.3, 11.0);
    assertThat(vm.log.with(" MiB is unwritten on 1 target")).hasSize(1);
    assertThat(vm.log.with("flushing, and dropping the cached locks on 3 targets")).hasSize(1);
  }

  @Test
  void whileAJobSavesABacklogOfAFewSecondsNeedNotKeepItsLocks() {
    vm.useDefaultGrace();
    vm.maxUnwritten = Optional.of(Duration.ofSeconds(3));
    vm.node.jobHasFinished = () -> false;
    evict(1000, 100, 31);
    assertThat(vm.secondOf(() -> vm.node.drops.contains(OST))).isBetween(6.9, 8.5);
  }

  @Test
  void openFilesAreWrittenOnlyWhileTheyHaveWriters() {
    vm.node.jobHasFinished = vm.from(2);
    evict(600, 100, 31);
    vm.runTo(1.9);
    assertThat(vm.node.goesOnWriting.getAsBoolean()).isTrue();
    vm.runTo(2.5);
    assertThat(vm.node.goesOnWriting.getAsBoolean()).isFalse();
  }

  @Test
  void theLocksAreDroppedOnceMoreBetweenTheLastHoldersEndAndTheUnmount() {
    vm.node.jobHasFinished = vm.from(1.5);
    evict(0, 0, 31);
    vm.runTo(1.4);
    vm.node.drops.clear();
    assertThat(vm.secondOf("unmount")).isLessThan(1.6);
    assertThat(vm.node.drops).contains("lustrefs-MDT0000", OST);
  }

  @Test
  void aDropWithNoAnswerHoldsUpTheUnmountForHalfASecondAndRulesOutASweep() {
    vm.hideAHolder();
    vm.node.faults.put("drop lustrefs-MDT0000", () -> vm.blockUntil(1000));
    evict(0, 0, 31);
    assertThat(vm.secondOf("unmount")).isBetween(1.5, 1.6);
    vm.runTo(10);
    assertThat(vm.node.deeds).doesNotContain("SIGKILL 50");
    assertThat(vm.lastRecord().summary()).contains("MDT0000").doesNotContain("OST0001");
  }

  @Test
  void whoeverBeginsToWriteDuringALongFlushIsKilled() {
    vm.node.addHolder(20, Role.ORDINARY).holds = vm.from(2);
    evict(2000, 100, 31);
    assertThat(vm.secondOf("SIGKILL 20")).isBetween(2.0, 2.6);
    vm.node.addHolder(30, Role.ORDINARY).holds = vm.from(12);
    assertThat(vm.secondOf("SIGKILL 30")).isBetween(12.0, 16.1);
    assertThat(vm.node.searches).isLessThan(15);
  }

  @Test
  void aFlushThatWillOnlyJustFinishIsReportedBeforeTheVmMayGo() {
    vm.node.lastUnmount = () -> {};
    evict(180, 100, 2);
    assertThat(vm.secondOfRecord()).isBetween(2.5, 2.6);
    assertThat(vm.lastRecord().summary())
        .contains("the flush has not finished")
        .doesNotContain("has not answered");
  }

  @Test
  void aSuccessorLeavesAloneATargetThatAnAdministratorHasDeactivated() {
    evict(4096, 10, 21);
    vm.node.set(vm.node.target("OST0001"), Parameter.ACTIVE, 0);
    vm.secondOf(GIVE_UP);
    assertThat(vm.saved().report().abandonedBytes()).isPositive();
    assertThat(vm.start().secondOf("unmount")).isLessThan(18.3);
    assertThat(vm.node.deeds).noneMatch(deed -> deed.contains("OST0001"));
  }

  @Test
  void restorePutsBackAShortenedWindow() {
    evict(4096, 10, 21);
    vm.secondOf(OST + " RPCS_IN_FLIGHT 1");
    vm.loop.tell(vm.agent::dismiss);
    vm.secondOf(OST + " RPCS_IN_FLIGHT 8");
    assertThat(vm.log.with("will not arrive in time at this rate")).hasSize(1);
  }

  @Test
  void restoreWaitsForATargetThatIsConnectingAgain() throws IOException {
    evict(4096, 10, 21);
    double givenUp = vm.secondOf(GIVE_UP);
    vm.node.write(".*OST0000.*/ost_server_uuid", OST + "_UUID\tEVICTED");
    vm.secondOf(RECONNECT);
    vm.loop.tell(vm.agent::dismiss);
    assertThat(vm.secondOf(vm.agent.evictions()::isAtRest) - givenUp).isGreaterThan(0.4);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLossIsSavedBeforeItHappensAndDoesNotIfTheEventGoesMeanwhile(boolean isCancelled) {
    vm.pollInterval = Duration.ofMillis(50);
    vm.node.lastUnmount = () -> {};
    evict(4096, 10, 21);
    vm.runTo(16.9);
    vm.store.isSlow = true;
    vm.runTo(17.1);
    if (isCancelled) {
      vm.cancel();
      vm.runTo(30);
      assertThat(vm.node.deeds).doesNotContain(GIVE_UP);
    } else {
      vm.secondOf(() -> !vm.log.with("giving up").isEmpty());
    }
    assertThat(vm.saved().report().abandonedBytes() > 0).isEqualTo(!isCancelled);
  }

  @Test
  void withManyTargetsMostReadingsTakeOnlyTheUnwrittenBytesAndSeeTheEndAsSoon() throws IOException {
    for (int i = 10; i < 70; i++) {
      vm.node.addOst("OST00" + i, 0);
    }
    evict(400, 100, 31);
    vm.runTo(1.5);
    vm.node.wholeReadings = 0;
    vm.runTo(4.5);
    assertThat(vm.node.wholeReadings).isBetween(63, 3 * 63);
    assertThat(vm.secondOf("unmount")).isLessThan(5.3);
  }

  @Test
  void aTargetThatKeepsLocksAfterItsDropIsNotReportedAsHavingNone() throws IOException {
    vm.node.lastUnmount = () -> {};
    vm.node.keepsLocks = true;
    vm.node.write(".*OST0000.*/resource_count", "2");
    evict(0, 0, 31);
    vm.secondOfRecord();
    assertThat(vm.lastRecord().outcome()).isEqualTo(Outcome.HELD);
  }

  @Test
  void aHolderThatCouldNotBeReadUntilTheLastFlushGetsSigtermFirst() {
    vm.node.addHolder(20, Role.ORDINARY).isReadable = vm.from(6);
    evict(2000, 100, 31);
    assertThat(vm.secondOf("SIGTERM 20")).isBetween(6.0, 8.1);
  }
}
