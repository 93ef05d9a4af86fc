package lustreguard.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import lustreguard.linux.Mount;
import lustreguard.lustre.Parameter;
import lustreguard.record.Outcome;
import lustreguard.state.Guarded;
import lustreguard.testing.InMemory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What counts as released, as the agent sees it step by step. The notice comes at second 1. */
class ProofTest {
  private static final String DROP = "drop lustrefs-OST0000";

  private VirtualAgent vm;

  @BeforeEach
  void mount(@TempDir(factory = InMemory.class) Path root) throws IOException {
    vm = new VirtualAgent(root, "2.15");
  }

  private void lockTwoObjects() {
    vm.node.set(vm.ost, Parameter.LOCKED_OBJECTS, 2);
  }

  @ParameterizedTest
  @CsvSource({"false, UNCONFIRMED", "true, RELEASED"})
  void withNoStateToReadOnlyAnAnswerToTheLastDropShowsThatTheServerWasThere(
      boolean answers, Outcome outcome) throws IOException {
    for (Path state : vm.node.find(".*_server_uuid")) {
      Files.delete(state);
    }
    vm.node.jobHasFinished = vm.from(1.5);
    vm.start().preemptAt(31);
    vm.runTo(1.4);
    lockTwoObjects();
    vm.node.keepsLocks = !answers;
    // Another lookup takes a lock again before the next reading.
    vm.node.faults.put(DROP, () -> vm.loop.after(Duration.ofNanos(1), this::lockTwoObjects));
    vm.secondOfRecord();
    assertThat(vm.lastRecord().outcome()).isEqualTo(outcome);
  }

  @Test
  void aConnectionThatClosesDuringTheTeardownIsNoDoubt() throws IOException {
    Runnable teardown = vm.node.lastUnmount;
    vm.node.lastUnmount = () -> {};
    vm.start().preemptAt(31);
    vm.secondOf("unmount");
    vm.node.write(".*OST0000.*/ost_server_uuid", "lustrefs-OST0000_UUID\tCLOSED");
    vm.runTo(2);
    teardown.run();
    vm.secondOfRecord();
    assertThat(vm.lastRecord().outcome()).isEqualTo(Outcome.RELEASED);
  }

  @Test
  void whatNoLaterInventoryConfirmsIsReportedAsHeldAfterThreeSeconds() {
    vm.guardedMounts = List.of("/scratch");
    vm.node.remove("llite|osc|mdc");
    vm.node.mounts.remove(vm.node.lustre());
    vm.node.mount("nfs", "server:/scratch", "/scratch");
    vm.node.faults.put("unmount /scratch", () -> vm.node.jam("llite"));
    vm.start().preemptAt(31);
    assertThat(vm.secondOfRecord()).isBetween(4.0, 4.1);
    assertThat(vm.lastRecord().outcome()).isEqualTo(Outcome.HELD);
    assertThat(vm.isAcknowledged).isFalse();
  }

  @Test
  void anotherTypeThatIsDetachedButHeldIsKnownFromTheSavedReleaseAlone() {
    vm.guardedMounts = List.of("/lustre", "/scratch");
    vm.node.mount("nfs", "server:/scratch", "/scratch");
    vm.node.isDetachedStillHeld = true;
    vm.start().preemptAt(31);
    vm.runTo(2);
    vm.store.forget(Guarded.FILE);
    vm.node.mounts.removeIf(Mount::isSeal);
    vm.start().runTo(10);
    assertThat(vm.isAcknowledged).isFalse();
    vm.node.isDetachedStillHeld = false;
    vm.secondOf(() -> vm.isAcknowledged);
  }
}
