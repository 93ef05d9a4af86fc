package lustreguard.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import lustreguard.events.Document;
import lustreguard.events.Event;
import lustreguard.eviction.EventPolicy;
import lustreguard.eviction.HookApproval;
import lustreguard.linux.Mount;
import lustreguard.record.EventRecord;
import lustreguard.record.NoticeGiven;
import lustreguard.record.Outcome;
import lustreguard.record.Trouble;
import lustreguard.record.Underway;
import lustreguard.testing.InMemory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * From the record to the acknowledgement, and events that change. The first poll is at second 1.
 */
class EvictionTest {
  private VirtualAgent vm;
  private HookApproval approval;
  private int restores;

  @BeforeEach
  void mount(@TempDir(factory = InMemory.class) Path root) throws IOException {
    vm = new VirtualAgent(root, "2.15");
  }

  private double acknowledgedAt() {
    return vm.secondOf(() -> vm.isAcknowledged);
  }

  private static void refuse() throws IOException {
    throw new IOException("HTTP 500");
  }

  private void letAfterHookRunUntil(double second) {
    vm.hooks =
        (phase, environment, deadline, log) -> vm.blockUntil(phase.equals("after") ? second : 0);
  }

  private void callJetpacksHook(String type) {
    vm.loop.tell(() -> approval = vm.agent.evictions().hookBegan(type, vm.loop.now()));
  }

  @Test
  void anEventIsAnnouncedReportedAndAcknowledgedOnceEvenAcrossARestart() {
    vm.start().list(vm.event("1", "Preempt", 31), vm.event("2", "Freeze", 31));
    vm.runTo(4);
    assertThat(vm.log.with("names this VM, due at 2026-01-01T00:00:31Z"))
        .containsExactly(
            "warning: Preempt 1 names this VM, due at 2026-01-01T00:00:31Z",
            "info: Freeze 2 names this VM, due at 2026-01-01T00:00:31Z: nothing is released for it");
    assertThat(vm.log.with("reported to the receiver")).hasSize(1);
    assertThat(vm.agent.eventHistory().eventCounts())
        .isEqualTo(Map.of("Preempt", 1L, "Freeze", 1L));
    assertThat(vm.agent.eventHistory().outcomeCounts()).isEqualTo(Map.of(Outcome.RELEASED, 1L));
    assertThat(vm.agent.evictions().ownEvents()).hasSize(2);
    assertThat(vm.lastRecord().notice()).isEqualTo(new NoticeGiven(30_000L, 30_000L, 3000L, false));
    vm.start().runTo(8);
    assertThat(vm.records).hasSize(1);
    assertThat(vm.acknowledgements).isOne();
  }

  @Test
  void aRecordThatNobodyTookIsSentAgainByASuccessor() {
    vm.onReport = EvictionTest::refuse;
    vm.start().preemptAt(31);
    assertThat(acknowledgedAt()).isLessThan(1.1);
    assertThat(vm.log.with("could not report to the receiver: HTTP 500")).hasSize(1);
    vm.onReport = () -> {};
    vm.start().runTo(4);
    assertThat(vm.records).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"2, 2", "100, 3"})
  void theAcknowledgementWaitsForTheRecordButOnlyForTwoSeconds(double arrives, double second) {
    vm.onReport = () -> vm.blockUntil(arrives);
    vm.start().preemptAt(31);
    assertThat(acknowledgedAt()).isBetween(second, second + 0.3);
  }

  @Test
  void aRefusedAcknowledgementIsTriedAgainTwiceASecond() {
    vm.onAcknowledge = EvictionTest::refuse;
    vm.start().preemptAt(31);
    vm.runTo(3.2);
    assertThat(vm.acknowledgements).isEqualTo(5);
    assertThat(vm.log.with("cannot acknowledge")).hasSize(1);
    vm.onAcknowledge = () -> {};
    assertThat(acknowledgedAt()).isLessThan(3.7);
  }

  @Test
  void anAcknowledgementWithNoAnswerIsRepeatedAfterFiveSeconds() {
    vm.onAcknowledge = () -> vm.blockUntil(1000);
    vm.start().preemptAt(31);
    assertThat(vm.secondOf(() -> vm.acknowledgements == 2)).isBetween(6.5, 6.7);
  }

  @Test
  void noRetryAcknowledgesWhatHasBeenMountedAgainSinceTheProof() {
    List<Mount> before = List.copyOf(vm.node.mounts);
    vm.onAcknowledge = EvictionTest::refuse;
    vm.start().preemptAt(31);
    vm.runTo(1.2);
    vm.node.mounts.clear();
    vm.node.mounts.addAll(before);
    vm.node.lastUnmount = () -> {};
    vm.node.mountAgain();
    vm.runTo(6);
    assertThat(vm.acknowledgements).isOne();
  }

  @ParameterizedTest
  @CsvSource({"Preempt, 8, 8", "Preempt, 100, 15", "Terminate, 8, 8", "Terminate, 100, 10"})
  void anAfterHookKeepsTheVmUntilTheDeadlineOrOnATerminateForTheGrace(
      String type, double hookEnds, double second) {
    vm.policy = new EventPolicy(Duration.ofSeconds(3), Duration.ofSeconds(9));
    letAfterHookRunUntil(hookEnds);
    vm.start().list(vm.event("1", type, 15));
    assertThat(acknowledgedAt()).isBetween(second, second + 0.3);
    assertThat(vm.log.with("waiting for the jobs and the after hooks")).hasSize(1);
  }

  @Test
  void aPreemptCutsTheGraceOfATerminateShort() {
    vm.node.jobHasFinished = () -> false;
    Event terminate = vm.event("1", "Terminate", 301);
    vm.start().list(terminate);
    vm.runTo(2.5);
    vm.list(terminate, vm.event("2", "Preempt", 33));
    assertThat(vm.secondOf("SIGKILL")).isBetween(6.0, 6.1);
    vm.runTo(7);
    assertThat(vm.records)
        .extracting(EventRecord::notice)
        .containsExactly(
            new NoticeGiven(300_000L, 300_000L, 20_000L, false),
            new NoticeGiven(30_000L, 32_000L, 20_000L, false));
    assertThat(vm.agent.eventHistory().troubleCounts()).containsOnlyKeys(Trouble.SAVE_CUT_SHORT);
  }

  @Test
  void aSlowReleaseLeavesNotesAtEverLongerIntervalsUntilItsRecord() {
    vm.node.jobHasFinished = () -> false;
    vm.start().list(vm.event("1", "Terminate", 301));
    vm.runTo(40);
    assertThat(vm.notes)
        .extracting(Underway::elapsedMs)
        .containsExactly(0L, 1000L, 2000L, 4000L, 8000L, 16_000L);
    assertThat(vm.fileLists).isEmpty();
  }

  @Test
  void aKilledWritersListOfFilesGoesWithTheRecord() {
    vm.options = new ReleaseOptions(true, true);
    vm.node.jobHasFinished = () -> false;
    vm.start().preemptAt(31);
    acknowledgedAt();
    assertThat(vm.fileLists).last().matches(list -> !list.gaps().isEmpty());
  }

  @Test
  void aDryRunLeavesItsRecordInTheFolderAndNoNote() {
    vm.dryRun = true;
    vm.onReport = EvictionTest::refuse;
    vm.start().preemptAt(31);
    vm.runTo(10);
    assertThat(vm.records).singleElement().matches(EventRecord::dryRun);
    assertThat(vm.notes).isEmpty();
    assertThat(vm.acknowledgements).isZero();
    assertThat(vm.log.with("could not report")).isEmpty();
  }

  @Test
  void restoreEndsTheReleaseAndItsEventIsIgnoredFromThenOn() {
    vm.node.jobHasFinished = () -> false;
    vm.start().preemptAt(31);
    vm.runTo(2);
    assertThat(vm.agent.evictions().isAtRest()).isFalse();
    vm.loop.tell(() -> assertThat(vm.agent.dismiss()).extracting(Event::id).containsExactly("1"));
    assertThat(vm.secondOf(vm.agent.evictions()::isAtRest)).isLessThan(2.1);
    assertThat(vm.agent.evictions().isNotEvicting()).isTrue();
    vm.start().runTo(10);
    assertThat(vm.node.deeds).doesNotContain("SIGKILL", "unmount /lustre");
  }

  @Test
  void anAgentThatIsAboutToExitKillsNobody() {
    vm.node.jobHasFinished = () -> false;
    vm.start().preemptAt(31);
    vm.runTo(2);
    vm.loop.tell(vm.agent.evictions()::close);
    vm.runTo(10);
    assertThat(vm.node.deeds).doesNotContain("SIGKILL");
  }

  @Test
  void aNodeWhoseEventWasCancelledIsRestoredHalfAMinuteAfterTheDeadline() {
    vm.restorer = (name, ids, isStillWanted) -> restores += isStillWanted.getAsBoolean() ? 1 : 0;
    vm.jetpackWatches = true;
    vm.start().preemptAt(11);
    vm.runTo(3);
    vm.cancel();
    assertThat(vm.secondOf(() -> restores > 0)).isBetween(41.0, 42.1);
    assertThat(vm.log.with("the node will be restored in 37 s")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNodeThatHasTriedToApproveItsEventIsNeverRestored(boolean byJetpack) {
    vm.restorer = (name, ids, isStillWanted) -> restores++;
    vm.jetpackWatches = byJetpack;
    vm.onAcknowledge = EvictionTest::refuse;
    vm.start().preemptAt(11);
    if (byJetpack) {
      callJetpacksHook("Preempt");
    }
    vm.runTo(3);
    vm.cancel();
    vm.runTo(45);
    assertThat(restores).isZero();
    assertThat(vm.log.with("run lustre-guard restore to put it back to work")).hasSize(1);
  }

  @Test
  void theAgentAcknowledgesOnlyOnceJetpacksHookHasEnded() {
    vm.jetpackWatches = true;
    vm.start().preemptAt(31);
    vm.runTo(3.5);
    callJetpacksHook("Preempt");
    vm.runTo(6);
    assertThat(approval.answer().orElseThrow().approved()).isTrue();
    assertThat(vm.acknowledgements).isZero();
    vm.loop.tell(approval::end);
    assertThat(acknowledgedAt()).isLessThan(6.1);
  }

  @Test
  void jetpacksHookWaitsForAnAfterHookAndApprovesNoOtherTypeOfEvent() {
    vm.jetpackWatches = true;
    letAfterHookRunUntil(6);
    vm.start().preemptAt(31);
    callJetpacksHook("Terminate");
    assertThat(vm.secondOf(() -> approval.answer().isPresent())).isBetween(6.0, 6.3);
    assertThat(approval.answer())
        .contains(new HookApproval.Answer(false, "no Terminate event names this VM"));
  }

  @Test
  void withThePollsDownJetpacksHookGoesByTheEventThatWasSeen() {
    vm.jetpackWatches = true;
    vm.start().preemptAt(31);
    vm.runTo(1.5);
    vm.isPolled = false;
    callJetpacksHook("Preempt");
    assertThat(vm.secondOf(() -> approval.answer().isPresent())).isBetween(3.5, 3.6);
    assertThat(approval.answer().orElseThrow().approved()).isTrue();
  }

  @Test
  void jetpacksHookOutwaitsASaveThatIsLongerThanItsPatience() {
    vm.useDefaultGrace();
    vm.jetpackWatches = true;
    vm.node.jobHasFinished = () -> vm.loop.now().nanos() > 65e9;
    vm.start().preemptAt(301);
    callJetpacksHook("Preempt");
    assertThat(vm.secondOf(() -> approval.answer().isPresent())).isBetween(65.0, 65.5);
    assertThat(approval.answer().orElseThrow().approved()).isTrue();
  }

  @Test
  void anEventThatCameBeforeTheVmsNameIsNotLost() {
    vm.start().runTo(0.5);
    vm.isPolled = false;
    Event event = new Event("1", "Preempt", "Started", null, List.of("hpc_2"), "", "");
    vm.loop.tell(
        () ->
            vm.agent
                .evictions()
                .polled(
                    new Document(List.of(event), 0, vm.loop.wallTime(), vm.loop.now()),
                    vm.loop.now()));
    assertThat(vm.agent.evictions().ownEvents()).isEmpty();
    vm.loop.tell(() -> vm.agent.evictions().named("hpc_2"));
    assertThat(acknowledgedAt()).isLessThan(0.6);
  }

  @Test
  void eventsThatCannotBeReadAreSaidOnceAndProveNoCancellation() {
    vm.restorer = (name, ids, isStillWanted) -> restores++;
    vm.jetpackWatches = true;
    vm.start().preemptAt(11);
    vm.runTo(3);
    vm.cancel();
    vm.unreadableEvents = 1;
    vm.runTo(20);
    vm.unreadableEvents = 0;
    vm.runTo(45);
    assertThat(restores).isZero();
    assertThat(vm.log.with("some scheduled events cannot be read")).hasSize(1);
    assertThat(vm.log.with("every scheduled event can be read again")).hasSize(1);
  }

  @Test
  void aHookThatCanReadNoEventApprovesNothing() {
    vm.isPolled = false;
    vm.start();
    callJetpacksHook("Preempt");
    vm.secondOf(() -> approval.answer().isPresent());
    assertThat(approval.answer())
        .contains(new HookApproval.Answer(false, "the scheduled events cannot be read"));
  }

  @Test
  void aHookApprovesNothingThatIsStillHeld() {
    vm.node.lastUnmount = () -> {};
    vm.start().preemptAt(31);
    callJetpacksHook("Preempt");
    assertThat(vm.secondOf(() -> approval.answer().isPresent())).isBetween(60.0, 60.1);
    assertThat(approval.answer())
        .contains(new HookApproval.Answer(false, "the release was not proved in time"));
  }

  @Test
  void restoreWaitsForARecordThatIsOnItsWay() {
    vm.onReport = () -> vm.blockUntil(2.5);
    vm.start().preemptAt(31);
    vm.runTo(1.5);
    vm.loop.tell(vm.agent::dismiss);
    vm.secondOf(vm.agent.evictions()::isAtRest);
    assertThat(vm.records).hasSize(1);
  }

  @Test
  void theStatusIsToldOfEachEventOutcomeReportAndAcknowledgement() {
    vm.node.jobHasFinished = vm.from(2);
    vm.start().preemptAt(31);
    vm.runTo(1.5);
    assertThat(vm.changes).isOne();
    vm.runTo(5);
    assertThat(vm.changes).isEqualTo(4);
  }

  @Test
  void aLongListOfEventsIsAnnouncedOnceAndOldOnesAreForgotten() {
    Event[] freezes =
        IntStream.range(0, 300)
            .mapToObj(id -> vm.event("" + id, "Freeze", 900))
            .toArray(Event[]::new);
    vm.start().list(freezes);
    vm.runTo(2.5);
    assertThat(vm.log.with("names this VM")).hasSize(300);
    vm.cancel();
    vm.runTo(3.5);
    vm.list(freezes[43], freezes[44]);
    vm.runTo(4.5);
    assertThat(vm.log.with("Freeze 43 names")).hasSize(2);
    assertThat(vm.log.with("Freeze 44 names")).hasSize(1);
  }

  @Test
  void aNoteThatCannotBeWrittenIsSaid() {
    vm.onNote = EvictionTest::refuse;
    vm.start().preemptAt(31);
    assertThat(acknowledgedAt()).isLessThan(1.1);
    assertThat(vm.log.with("could not write to report-dir: HTTP 500")).hasSize(1);
  }

  @Test
  void anEventWithNoDateHasNoNoticeInItsRecord() {
    vm.start().preemptAt(-1);
    vm.secondOfRecord();
    assertThat(vm.lastRecord().notice()).isEqualTo(new NoticeGiven(null, null, 3000L, false));
    assertThat(vm.log.with("names this VM, with no readable date")).hasSize(1);
  }

  @Test
  void aHookApprovesNothingThatHasBeenMountedAgainSinceTheProof() {
    List<Mount> before = List.copyOf(vm.node.mounts);
    vm.jetpackWatches = true;
    vm.start().preemptAt(31);
    vm.runTo(2.95);
    vm.node.mounts.clear();
    vm.node.mounts.addAll(before);
    vm.node.lastUnmount = () -> {};
    vm.node.mountAgain();
    callJetpacksHook("Preempt");
    vm.runTo(10);
    assertThat(approval.answer()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"2, true", "1, false"})
  void anotherVmsEventKeepsAHookFromApprovingOnlyIfItHasTheSameId(String id, boolean isApproved) {
    vm.jetpackWatches = true;
    vm.start()
        .list(
            vm.event("1", "Preempt", 31),
            new Event(id, "Preempt", "Scheduled", null, List.of("hpc_2"), "", ""));
    callJetpacksHook("Preempt");
    vm.secondOf(() -> approval.answer().isPresent());
    assertThat(approval.answer().orElseThrow().approved()).isEqualTo(isApproved);
  }

  @Test
  void theHookForAnotherTypeOfEventDoesNotEndTheWaitForOtherProjects() {
    vm.jetpackWatches = true;
    vm.othersHaveHooks = true;
    vm.start().preemptAt(31);
    vm.runTo(1.5);
    callJetpacksHook("Freeze");
    assertThat(vm.secondOf("unmount")).isBetween(4.0, 4.1);
    assertThat(vm.log.with("other projects have jetpack hooks to run")).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"false, 60", "true, 960"})
  void aHookHasAMinuteAndWithTheDefaultGraceTheLongestNoticeToo(boolean isDefault, long seconds) {
    if (isDefault) {
      vm.useDefaultGrace();
    }
    assertThat(vm.policy.hookLimit("Preempt")).hasSeconds(seconds);
  }

  @Test
  void aRestoreByHandLetsALaterCancelledEventBeUndoneAgain() {
    vm.restorer = (name, ids, isStillWanted) -> restores++;
    vm.start().preemptAt(11);
    acknowledgedAt();
    vm.cancel();
    vm.loop.tell(vm.agent::dismiss);
    vm.jetpackWatches = true;
    vm.list(vm.event("2", "Preempt", 11));
    vm.runTo(3);
    vm.cancel();
    assertThat(vm.secondOf(() -> restores > 0)).isBetween(41.0, 42.1);
  }

  @Test
  void aRestoreThatIsUnderWayIsCalledOffByANewEventWhichIsNotAcknowledgedMeanwhile() {
    List<BooleanSupplier> wanted = new ArrayList<>();
    vm.restorer =
        (name, ids, isStillWanted) -> {
          wanted.add(isStillWanted);
          vm.blockUntil(50);
        };
    vm.jetpackWatches = true;
    vm.start().preemptAt(11);
    vm.runTo(3);
    vm.cancel();
    vm.runTo(43);
    assertThat(wanted.get(0).getAsBoolean()).isTrue();
    vm.jetpackWatches = false;
    vm.list(vm.event("2", "Preempt", 74));
    vm.runTo(45);
    assertThat(wanted.get(0).getAsBoolean()).isFalse();
    assertThat(acknowledgedAt()).isBetween(50.0, 51.1);
  }

  @Test
  void theAgentDoesNotSayThatTheVmStaysBeforeItsFirstPoll() {
    assertThat(vm.start().secondOf(vm.agent.evictions()::isNotEvicting)).isEqualTo(1.0);
  }
}
