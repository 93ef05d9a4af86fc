package lustreguard.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import lustreguard.linux.Pause;
import lustreguard.time.GracePeriod;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The agent is killed after each thing that happens, in turn, on a disk that is slow to save. */
class RestartTest {
  /** How job 10 saves. Each save takes 3 s, and pid 11 only computes. */
  enum Save {
    ON_SIGTERM,
    ON_THE_SCHEDULERS_SIGTERM,
    ON_A_WARNING,
    ON_SIGTERM_AS_A_WARNING
  }

  private static ScriptedEviction evict(Save save) {
    ScriptedEviction vm = new ScriptedEviction();
    vm.store.isSlow = true;
    ScriptedScheduler.Entry job = vm.job(10, 11);
    vm.process(10).savesFor(3).savesOnWarningFor(3);
    switch (save) {
      case ON_SIGTERM -> {}
      case ON_THE_SCHEDULERS_SIGTERM -> job.nodes = 2;
      case ON_A_WARNING -> job.warning = "B:USR1";
      case ON_SIGTERM_AS_A_WARNING -> {
        job.warning = "B:TERM";
        vm.checkpoint = GracePeriod.fixed(Duration.ofSeconds(1));
      }
    }
    return vm.start();
  }

  @ParameterizedTest
  @EnumSource
  void noSignalIsRepeatedAndTheJobIsQueuedOnce(Save save) {
    ScriptedEviction undisturbed = evict(save);
    undisturbed.runTo(30);
    for (int done = 1; done <= undisturbed.deeds.size(); done++) {
      ScriptedEviction vm = evict(save);
      int count = done;
      vm.secondOf(() -> vm.deeds.size() >= count);
      vm.deeds.add("restart");
      vm.start().runTo(30);
      assertThat(vm.deeds).containsOnlyOnce("requeued 10", "exit 10", "exit 11");
      assertThat(vm.deeds)
          .filteredOn(deed -> deed.matches(".*(SIGTERM|warn) 10"))
          .as("%s", vm.deeds)
          .hasSize(1);
      assertThat(vm.kernel.paused).isEmpty();
      assertThat(vm.recorded(10).requeued()).isTrue();
      assertThat(vm.recorded(10).fate()).as("%s", vm.deeds).isIn("saved", "");
    }
  }

  @Test
  void aSuccessorSendsTheSigtermThatWasStillToCome() {
    ScriptedEviction vm = new ScriptedEviction();
    vm.job(10, 11).rerunnable = false;
    vm.process(10).savesFor(3);
    vm.start().runTo(1);
    assertThat(vm.start().secondOf("SIGTERM 11")).isBetween(3.0, 3.3);
  }

  @Test
  void aSuccessorHoldsTheExitOfASignalledJobBeforeItHasFoundTheScheduler() {
    ScriptedEviction vm = new ScriptedEviction();
    vm.job(10);
    vm.process(10).savesFor(3);
    vm.start().runTo(1);
    vm.scheduler.hanging.add("list");
    assertThat(vm.start().secondOf(() -> vm.kernel.isPaused(1010, Pause.Threads.MAIN)))
        .isLessThan(1.1);
  }
}
