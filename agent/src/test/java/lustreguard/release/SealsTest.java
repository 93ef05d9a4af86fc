package lustreguard.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import lustreguard.linux.Mount;
import lustreguard.testing.InMemory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Another project's hook unmounts, and no job must then write to the bare directory. */
class SealsTest {
  private VirtualAgent vm;

  @BeforeEach
  void mount(@TempDir(factory = InMemory.class) Path root) throws IOException {
    vm = new VirtualAgent(root, "2.15");
    vm.jetpackWatches = true;
  }

  private void unmountByHand() {
    Mount top = vm.node.table().at("/lustre").orElseThrow();
    vm.node.mounts.remove(top);
    if (top.isLustre()) {
      vm.node.tearDownIfUnmounted();
    }
    vm.loop.tell(() -> vm.agent.readInventory(vm.loop.now()));
  }

  private void runOtherHook(double from, double to) {
    vm.runTo(from);
    vm.loop.tell(vm.agent.evictions()::otherHooksBegan);
    unmountByHand();
    vm.runTo(to);
    vm.loop.tell(vm.agent.evictions()::otherHooksEnded);
  }

  private long seals() {
    return vm.node.mounts.stream().filter(Mount::isSeal).count();
  }

  @Test
  void whatAHookUnmountsDuringTheGraceIsSealedOnce() {
    vm.node.jobHasFinished = vm.from(3);
    vm.start().preemptAt(31);
    runOtherHook(1.5, 2);
    assertThat(vm.secondOf("seal /lustre")).isLessThan(3.2);
    vm.runTo(10);
    assertThat(seals()).isOne();
    assertThat(vm.log.with("sealed /lustre, which was already unmounted")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSealThatIsUnmountedComesBackWhetherOrNotTheClientHasGone(boolean isHeld) {
    if (isHeld) {
      vm.node.lastUnmount = () -> {};
    }
    vm.start().preemptAt(31);
    vm.runTo(2);
    unmountByHand();
    assertThat(vm.secondOf("seal /lustre")).isLessThan(2.3);
    vm.runTo(10);
    assertThat(seals()).isOne();
  }

  @Test
  void aHookThatUnmountsUntilNothingIsMountedIsLetFinish() {
    vm.start().preemptAt(31);
    vm.runTo(2);
    vm.loop.tell(vm.agent.evictions()::otherHooksBegan);
    for (int second = 3; seals() > 0 && second < 10; second++) {
      unmountByHand();
      vm.runTo(second);
    }
    assertThat(vm.node.deeds).filteredOn("seal /lustre"::equals).hasSize(2);
    vm.loop.tell(vm.agent.evictions()::otherHooksEnded);
    vm.runTo(12);
    assertThat(seals()).isOne();
  }

  @ParameterizedTest
  @CsvSource({"2, true, 1", "2, false, 0", "910, true, 0"})
  void whatWentShortlyBeforeTheReleaseIsSealedOnlyIfHooksHadAPart(
      int notice, boolean hasHook, int seals) {
    vm.pollInterval = Duration.ofSeconds(notice > 100 ? 100 : 1);
    vm.start().runTo(0.5);
    unmountByHand();
    vm.runTo(notice);
    if (hasHook) {
      vm.loop.tell(vm.agent.evictions()::otherHooksBegan);
    }
    vm.preemptAt(notice + 130);
    vm.runTo(vm.secondOfRecord() + 5);
    assertThat(seals()).isEqualTo(seals);
    assertThat(vm.log.with("sealed /lustre, which a hook had unmounted")).hasSize(seals);
  }

  @Test
  void afterACancelledEventSealsAreKeptUntilRestore() {
    vm.start().preemptAt(31);
    runOtherHook(2, 3);
    vm.cancel();
    vm.runTo(6);
    unmountByHand();
    vm.runTo(8);
    assertThat(seals()).isOne();
    assertThat(vm.agent.evictions().isAtRest()).isTrue();
    vm.loop.tell(vm.agent::dismiss);
    unmountByHand();
    vm.runTo(12);
    assertThat(seals()).isZero();
  }

  @Test
  void aSealThatFailsIsTriedOnceASecond() {
    vm.start().preemptAt(31);
    runOtherHook(2, 3);
    vm.cancel();
    vm.runTo(6);
    vm.node.refuse("seal", "No space left on device");
    unmountByHand();
    vm.runTo(9.5);
    assertThat(vm.node.deeds).filteredOn("try"::equals).hasSizeBetween(3, 4);
  }
}
