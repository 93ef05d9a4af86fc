package lustreguard.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import lustreguard.record.SchedulerReport;
import lustreguard.release.VirtualAgent;
import lustreguard.testing.InMemory;
import lustreguard.time.GracePeriod;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The whole agent, with a scheduler whose jobs hold Lustre. The notice comes at second 1. */
class JobsInAReleaseTest {
  private VirtualAgent vm;
  private ScriptedKernel kernel;
  private ScriptedScheduler scheduler;

  @BeforeEach
  void mount(@TempDir(factory = InMemory.class) Path root) throws IOException {
    vm = new VirtualAgent(root, "2.15");
    kernel = new ScriptedKernel(vm.loop);
    scheduler = new ScriptedScheduler(kernel);
    vm.useDefaultGrace();
    vm.runJobs(
        new JobOptions(named -> Optional.of(scheduler), GracePeriod.AUTO_WARNING, true, true),
        kernel::asKernel);
  }

  private ScriptedKernel.ScriptedProcess holder(int pid) {
    kernel.process(pid).holdsLustre = true;
    return kernel.process(pid);
  }

  private double secondOf(String deed) {
    return vm.loop.secondOf(() -> kernel.deeds.contains(deed), kernel.deeds::toString);
  }

  private List<String> victims() {
    vm.secondOfRecord();
    return vm.lastRecord().fileSystems().get(0).victims().stream()
        .map(victim -> victim.pid() + " " + victim.signal())
        .toList();
  }

  @Test
  void aJobsGraceBeginsAfterItsWarningAndOtherHoldersDoNotWait() {
    scheduler.script(10, 11).warning = "B:USR1";
    kernel.process(10).savesOnWarningFor(5);
    holder(11).ignoresSigterm();
    holder(30).ignoresSigterm();
    vm.start().preemptAt(31);
    assertThat(secondOf("SIGKILL 30")).isBetween(4.0, 4.1);
    assertThat(secondOf("SIGKILL 11")).isBetween(9.0, 9.4);
    assertThat(victims()).containsExactlyInAnyOrder("30 SIGKILL", "11 SIGKILL");
  }

  @Test
  void theWarningIsNoPartOfTheStepInWhichHoldersGetSigterm() {
    scheduler.script(10, 11).warning = "B:USR1";
    kernel.process(10).savesOnWarningFor(5);
    holder(11);
    vm.start().preemptAt(31);
    assertThat(vm.secondOf("unmount")).isBetween(6.0, 6.4);
    vm.secondOfRecord();
    assertThat(vm.lastRecord().fileSystems().get(0).steps().get(0).startMs())
        .isBetween(5000L, 5400L);
  }

  @Test
  void aHolderThatTheSchedulerHasSignalledGetsNoOtherSigtermAndIsRecordedSo() {
    scheduler.script(10).nodes = 2;
    holder(10).savesFor(2);
    vm.start().preemptAt(31);
    assertThat(victims()).containsExactly("10 scheduler");
    assertThat(kernel.deeds).doesNotContain("SIGTERM 10");
  }

  @Test
  void aJobThatHoldsNothingYetKeepsTheMountWhileItSaves() {
    scheduler.script(10);
    kernel.process(10).savesFor(8);
    vm.start().preemptAt(31);
    assertThat(vm.secondOf("unmount")).isBetween(9.0, 9.4);
  }

  @Test
  void whatASaverHasLeftWritingKeepsTheMount() {
    scheduler.script(10);
    holder(10).savesFor(1);
    vm.start().preemptAt(31);
    vm.runTo(1.1);
    holder(15).session = 10;
    kernel.process(15).writesUntil = 100;
    kernel.after(10, kernel.process(15)::exit);
    assertThat(vm.secondOf("unmount")).isBetween(11.0, 11.4);
    assertThat(kernel.deeds).doesNotContain("SIGKILL 15");
  }

  @Test
  void nobodyIsSweptWhileAJobMayStillBeInItsGrace() {
    vm.hideAHolder();
    scheduler.script(10);
    vm.start().preemptAt(31);
    assertThat(vm.secondOf("unmount")).isLessThan(1.2);
    assertThat(secondOf("SIGKILL 50")).isBetween(4.0, 4.6);
  }

  @Test
  void aKilledJobIsRequeuedBeforeTheUnmountAndTheRecord() {
    scheduler.script(10);
    holder(10).savesFor(100);
    vm.start().preemptAt(31);
    assertThat(vm.secondOf("unmount")).isBetween(26.0, 26.5);
    assertThat(kernel.deeds).contains("requeued 10").doesNotContain("the scheduler's SIGTERM 10");
    assertThat(victims()).containsExactly("10 SIGKILL");
  }

  @Test
  void aReleaseThatWaitsForAnotherProcessLeavesThatOnesWarningItsTime() {
    scheduler.script(10).warning = "B:USR1";
    holder(10).savesOnWarningFor(100);
    vm.start().preemptAt(61);
    vm.runTo(2);
    vm.store.isLockedElsewhere = true;
    vm.start();
    assertThat(vm.loop.secondOf(() -> !vm.log.with("goes on beside it").isEmpty(), () -> ""))
        .isBetween(16.0, 16.1);
  }

  @Test
  void aLaterEventClosesTheNodeAgainAndHasOnlyItsOwnJobs() {
    scheduler.script(10);
    vm.start().preemptAt(31);
    vm.runTo(2.5);
    scheduler.script(20);
    vm.start().list(vm.event("2", "Preempt", 33));
    vm.runTo(5);
    assertThat(kernel.deeds).filteredOn("close"::equals).hasSize(2);
    assertThat(vm.lastRecord().scheduler().jobs())
        .extracting(SchedulerReport.Job::id)
        .containsExactly("20");
  }
}
