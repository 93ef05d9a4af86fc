package lustreguard.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import lustreguard.lustre.Parameter;
import lustreguard.shield.ShieldPolicy;
import lustreguard.state.Progress;
import lustreguard.state.SavedState;
import lustreguard.state.Tuned;
import lustreguard.testing.InMemory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever the agent changes on a node that stays, it puts back. */
class TuningTest {
  private static final String OST = "lustrefs-OST0000";

  @TempDir(factory = InMemory.class)
  Path root;

  private VirtualAgent vm;

  @BeforeEach
  void mount() throws IOException {
    vm = new VirtualAgent(root, "2.17");
  }

  private String value(Parameter parameter) {
    return vm.node.read(vm.ost, parameter).orElseThrow();
  }

  private String statahead() throws IOException {
    return Files.readString(vm.node.find(".*/statahead_timeout").get(0)).strip();
  }

  private void ageLocks() {
    vm.shield =
        new ShieldPolicy(
            ShieldPolicy.Mode.ON,
            Duration.ofSeconds(2),
            Optional.of(Duration.ofSeconds(5)),
            OptionalLong.empty());
  }

  private void stop() {
    vm.loop.tell(vm.agent::stopTuning);
    vm.secondOf(vm.agent::hasPutBack);
  }

  private void evictWithTooMuch() {
    vm.start().runTo(0.99);
    vm.fill(4096);
    vm.bandwidth = 10;
    vm.preemptAt(21);
  }

  @Test
  void stataheadIsShortenedWithNoShieldUntilTheAgentStops() throws IOException {
    vm.start().runTo(0.1);
    assertThat(statahead()).isEqualTo("1");
    stop();
    assertThat(statahead()).isEqualTo("30");
  }

  @Test
  void aDryRunChangesNothing() {
    ageLocks();
    vm.dryRun = true;
    vm.maxUnwritten = Optional.of(Duration.ofSeconds(3));
    evictWithTooMuch();
    vm.runTo(30);
    assertThat(vm.node.deeds).isEmpty();
  }

  @Test
  void aRemountUnderTheSameNamesIsTunedAgain() throws IOException {
    ageLocks();
    vm.start().runTo(5);
    vm.node.write(".*/lru_max_age", "700000");
    vm.node.write(".*/statahead_timeout", "30");
    vm.runTo(16);
    assertThat(value(Parameter.LOCK_AGE)).isEqualTo("5000");
    assertThat(statahead()).isEqualTo("1");
    stop();
    assertThat(value(Parameter.LOCK_AGE)).isEqualTo("700000");
  }

  @Test
  void aWriteThatFailsIsTriedAgainAndSaidOnce() {
    ageLocks();
    vm.node.failingWrites = 25;
    vm.start().runTo(3);
    assertThat(value(Parameter.LOCK_AGE)).isEqualTo("5000");
    assertThat(vm.log.with("cannot set a parameter")).hasSize(1);
    stop();
    assertThat(value(Parameter.LOCK_AGE)).isEqualTo("600000");
  }

  @Test
  void aValueThatCannotBeReadForAWhileKeepsItsOriginal() throws IOException {
    ageLocks();
    vm.start().runTo(5);
    vm.node.write(".*/lru_max_age", "");
    vm.runTo(30);
    vm.node.write(".*/lru_max_age", "5000");
    stop();
    assertThat(value(Parameter.LOCK_AGE)).isEqualTo("600000");
  }

  @Test
  void aClientThatHasGoneIsForgotten() {
    ageLocks();
    vm.start().preemptAt(31);
    vm.secondOf(() -> vm.isAcknowledged);
    vm.node.remove("ldlm");
    vm.runTo(30);
    assertThat(vm.store.read(Tuned.FILE, Tuned.class)).contains(Tuned.NONE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"MAX_DIRTY_MB 4", "RPCS_IN_FLIGHT 1", "ACTIVE 0"})
  void aSuccessorPutsBackWhatAKilledAgentHadJustChanged(String change) {
    vm.maxUnwritten = Optional.of(Duration.ofSeconds(3));
    evictWithTooMuch();
    double killed = vm.secondOf(OST + " " + change);
    vm.cancel();
    vm.start().runTo(killed + 3);
    assertThat(
            Stream.of(Parameter.MAX_DIRTY_MB, Parameter.RPCS_IN_FLIGHT, Parameter.ACTIVE)
                .map(this::value))
        .containsExactly("185", "8", "1");
  }

  @Test
  void aValueThatWasSavedButNeverWrittenDoesNotMakeTheLastOneTheSites() {
    vm.node.set(vm.ost, Parameter.MAX_DIRTY_MB, 12);
    vm.store.write(
        Tuned.FILE,
        new Tuned(List.of(new Tuned.Change(vm.ost, "MAX_DIRTY_MB", "185", "20", "12"))));
    vm.start().runTo(3);
    assertThat(value(Parameter.MAX_DIRTY_MB)).isEqualTo("185");
  }

  @Test
  void aPostponedEventGetsTheWindowBack() {
    evictWithTooMuch();
    double shortened = vm.secondOf(OST + " RPCS_IN_FLIGHT 1");
    vm.preemptAt(900);
    vm.runTo(shortened + 2);
    assertThat(value(Parameter.RPCS_IN_FLIGHT)).isEqualTo("8");
  }

  @Test
  void anOstThatWasDownAndGivenUpIsActivatedIfTheVmStays() throws IOException {
    vm.node.silence("OST0000", "DISCONN");
    vm.node.lastUnmount = () -> {};
    vm.start().preemptAt(11);
    vm.runTo(10);
    assertThat(value(Parameter.ACTIVE)).isEqualTo("0");
    vm.cancel();
    vm.runTo(12);
    assertThat(value(Parameter.ACTIVE)).isEqualTo("1");
  }

  @Test
  void cancelledEventsLeaveOneFileSystemToRestoreAndNoMore() {
    vm.node.lastUnmount = () -> {};
    vm.start();
    for (int second = 0; second < 100; second += 10) {
      vm.preemptAt(second + 30);
      vm.runTo(second + 7);
      vm.cancel();
      vm.runTo(second + 10);
    }
    assertThat(Progress.load(vm.store).orElseThrow().released())
        .singleElement()
        .satisfies(saved -> assertThat(saved.points()).containsExactly("/lustre"));
  }

  @Test
  void anOstThatRefusesToBeDeactivatedIsNotReportedAsGivenUp() {
    evictWithTooMuch();
    vm.runTo(16.5);
    vm.node.failingWrites = Integer.MAX_VALUE;
    vm.runTo(21);
    assertThat(vm.log.with("cannot give up " + OST + ": Cannot allocate memory")).hasSize(1);
    assertThat(vm.lastRecord().abandonedBytes()).isZero();
  }

  @Test
  void aStoppingAgentWaitsUntilStateDirSaysThatAllIsPutBack() {
    vm.start().runTo(0.1);
    stop();
    assertThat(SavedState.load(vm.store).tuned()).isEqualTo(Tuned.NONE);
  }

  @Test
  void aSiteThatCachesNothingIsLeftSo() {
    vm.node.set(vm.ost, Parameter.MAX_DIRTY_MB, 0);
    vm.maxUnwritten = Optional.of(Duration.ofSeconds(3));
    evictWithTooMuch();
    vm.runTo(15);
    assertThat(vm.node.deeds).noneMatch(deed -> deed.startsWith(OST));
  }
}
