package lustreguard.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import lustreguard.scheduler.Dependant;
import lustreguard.scheduler.Submission;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With no pause, the scheduler takes a warned job that exits for finished. */
class DependantsTest {
  private final ScriptedEviction vm = new ScriptedEviction();
  private final ScriptedScheduler scheduler = vm.scheduler;

  private final ScriptedScheduler.Entry job = vm.job(10);

  @BeforeEach
  void submit() {
    vm.mayTrace = false;
    job.warning = "B:USR1";
    vm.process(10).savesOnWarningFor(1);
    scheduler.dependants.add(new Dependant("50", "afterok:10", 0, List.of("10")));
    giveTurns();
  }

  /** As a release's readings of its file system do. */
  private void giveTurns() {
    vm.kernel.loop.tell(() -> vm.kernel.after(0.25, this::giveTurns));
  }

  @Test
  void aDependantIsPutOffBeforeTheSignalAndTiedAgainAfterTheRequeue() {
    assertThat(vm.start().secondOf("warn 10")).isLessThan(0.3);
    vm.runTo(10);
    assertThat(vm.deeds)
        .containsSubsequence("put off 50", "warn 10", "requeued 10", "tie again 50")
        .containsOnlyOnce("find dependants 10", "put off 50", "tie again 50");
    assertThat(vm.jobs.saved().dependants()).isEmpty();
    assertThat(vm.log.all()).noneMatch(line -> line.startsWith("warning"));
  }

  @Test
  void oneWhoseJobIsNotRequeuedIsOnlyLetStart() {
    scheduler.submissions.add(new Submission("77", "ada", "wrf", "", 10, Set.of()));
    vm.start().secondOf("let start 50");
    assertThat(vm.deeds).doesNotContain("tie again 50");
  }

  @Test
  void aJobThatMayNotBeRerunHasNoneToPutOff() {
    job.rerunnable = false;
    vm.start().recorded(10);
    assertThat(vm.deeds).contains("warn 10").doesNotContain("find dependants 10");
  }

  @ParameterizedTest
  @ValueSource(strings = {"find dependants", "put off"})
  void aSchedulerThatFailsDelaysTheSignalOnlySoLong(String command) {
    scheduler.failing.add(command);
    assertThat(vm.start().secondOf("warn 10")).isBetween(4.0, 4.1);
    assertThat(vm.deeds.stream().filter(deed -> deed.startsWith(command)).count())
        .isBetween(3L, 25L);
    assertThat(vm.log.with("may start when it exits: the scheduler has not answered")).hasSize(1);
  }

  @Test
  void theAcknowledgementWaitsUntilItIsTiedAgain() {
    scheduler.failing.add("tie again");
    vm.start().runTo(2);
    assertThat(vm.recorded(10).requeued()).isTrue();
    assertThat(vm.awaitsScheduler).isTrue();
    scheduler.failing.clear();
    assertThat(vm.secondOf(() -> !vm.awaitsScheduler)).isLessThan(4);
  }

  @Test
  void aSuccessorPutsBackWhatItsPredecessorHasPutOff() {
    vm.start().secondOf("put off 50");
    scheduler.dependants.clear();
    vm.start().secondOf("tie again 50");
    assertThat(vm.deeds).containsOnlyOnce("warn 10");
  }

  @Test
  void eachIsPutBackAsItsOwnJobFared() {
    vm.job(20).warning = "B:USR1";
    vm.process(20).savesOnWarningFor(1);
    scheduler.dependants.add(new Dependant("60", "afterok:20", 0, List.of("20")));
    scheduler.submissions.add(new Submission("77", "ada", "wrf", "", 20, Set.of()));
    scheduler.failing.addAll(List.of("tie again", "let start"));
    vm.start().runTo(5);
    scheduler.failing.clear();
    vm.secondOf(() -> vm.jobs.saved().dependants().isEmpty());
    assertThat(Set.copyOf(vm.deeds))
        .filteredOn(deed -> deed.matches("tie again.*|let start.*"))
        .containsExactlyInAnyOrder("tie again 50", "let start 60");
  }

  @Test
  void thoseThatCannotBePutOffAreCounted() {
    scheduler.dependantsLeftOut = 2;
    vm.start().secondOf("warn 10");
    assertThat(vm.log.with("2 pending jobs had too long a dependency to keep")).hasSize(1);
  }

  @Test
  void aJobThatIsRequeuedBeforeItsSignalHasNonePutOff() {
    job.warning = "";
    vm.process(10).savesFor(1);
    vm.start().recorded(10);
    assertThat(vm.deeds).doesNotContain("find dependants 10", "put off 50");
  }
}
