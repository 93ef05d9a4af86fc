package lustreguard.release;

import static lustreguard.release.VirtualAgent.resident;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import lustreguard.linux.Device;
import lustreguard.linux.LoopDevice;
import lustreguard.linux.Mount;
import lustreguard.linux.Namespace;
import lustreguard.node.Role;
import lustreguard.record.EventRecord;
import lustreguard.record.Outcome;
import lustreguard.state.SavedFileSystem;
import lustreguard.testing.InMemory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Other namespaces, loop devices and other file systems. The notice comes at second 1. */
class UnmountTest {
  private static final Namespace CONTAINER =
      new Namespace("mnt:[2]", "/proc/70/ns/mnt", Optional.empty());
  private static final String UNMOUNT_COPY = "unmount /lustre in mnt:[2]";

  private VirtualAgent vm;

  @BeforeEach
  void mount(@TempDir(factory = InMemory.class) Path root) throws IOException {
    vm = new VirtualAgent(root, "2.15");
  }

  private void startContainer() {
    vm.node.copies.put(CONTAINER, new ArrayList<>(vm.node.mounts));
  }

  private void refuse(String call) {
    vm.node.faults.put(
        call,
        () -> {
          throw new IOException("Invalid argument");
        });
  }

  private LoopDevice loop(String name, boolean clearsItself) {
    return new LoopDevice(
        name,
        Set.of(new Device(7, name.hashCode() & 0xff)),
        Optional.of(vm.node.lustre().device()),
        "/lustre/image",
        clearsItself);
  }

  private void guardNfsAt(String point) {
    vm.node.mount("nfs", "server:/scratch", point);
    vm.guardedMounts = List.of("/lustre", point);
  }

  @Test
  void aContainersCopyAndALoopDeviceGoInTheSameStep() {
    startContainer();
    vm.node.loops = List.of(loop("loop0", false), loop("loop1", true));
    vm.start().preemptAt(31);
    assertThat(vm.secondOfRecord()).isLessThan(1.02);
    assertThat(vm.node.deeds)
        .containsSubsequence("unmount /lustre", UNMOUNT_COPY)
        .containsOnlyOnce("detach loop0")
        .doesNotContain("detach loop1");
    assertThat(vm.log.with("detached /dev/loop0")).hasSize(1);
    assertThat(vm.log.with("unmounted and sealed /lustre"))
        .isNotEmpty()
        .noneMatch(line -> line.matches(".*(rests on|by way of).*"));
  }

  @Test
  void aLoopDeviceThatCannotBeDetachedIsTriedTwiceAndSaidOnce() {
    vm.node.lastUnmount = () -> {};
    vm.node.loops = List.of(loop("loop0", false));
    vm.node.refuse("detach", "Device or resource busy");
    vm.start().preemptAt(31);
    vm.runTo(5);
    assertThat(vm.node.deeds).filteredOn("try"::equals).hasSize(2);
    assertThat(vm.log.with("cannot detach /dev/loop0: Device or resource busy")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theResidentsOfALockedCopyAreKilledOnlyIfAllMayBe(boolean mayAllBeKilled) {
    startContainer();
    refuse(UNMOUNT_COPY);
    vm.node.residents =
        List.of(
            resident(50, "mnt:[1]", true),
            resident(70, "mnt:[2]", true),
            resident(71, "mnt:[2]", mayAllBeKilled));
    vm.start().preemptAt(31);
    vm.secondOfRecord();
    assertThat(vm.node.deeds)
        .filteredOn(deed -> deed.startsWith("SIGKILL"))
        .isEqualTo(mayAllBeKilled ? List.of("SIGKILL 70", "SIGKILL 71") : List.of());
    assertThat(vm.log.with("cannot unmount /lustre"))
        .singleElement()
        .asString()
        .endsWith("Invalid argument");
    assertThat(vm.lastRecord().summary()).contains("still mounted at /lustre");
  }

  @Test
  void nobodyIsKilledForALockedCopyWhileTheAgentsOwnMountStays() {
    startContainer();
    refuse(UNMOUNT_COPY);
    refuse("unmount /lustre");
    vm.node.residents = List.of(resident(50, "mnt:[1]", true), resident(70, "mnt:[2]", true));
    vm.start().preemptAt(31);
    vm.runTo(8);
    assertThat(vm.node.deeds).noneMatch(deed -> deed.startsWith("SIGKILL"));
  }

  @Test
  void aLockedCopyWithNoResidentIsLeftToTheSweep() {
    startContainer();
    refuse(UNMOUNT_COPY);
    vm.node.residents = List.of(resident(50, "mnt:[1]", true));
    vm.start().preemptAt(31);
    assertThat(vm.secondOf("SIGKILL 50")).isBetween(2.0, 2.6);
  }

  @ParameterizedTest
  @CsvSource({"false, 7.5, 8.5", "true, 11.5, 12.5"})
  void theSweepWaitsLongerForAProcessThatIsSlowToReadThanForOneThatIsStuck(
      boolean isSlow, double from, double to) {
    vm.hideAHolder();
    vm.node.addHolder(20, Role.ORDINARY).isReadable = () -> false;
    vm.node.isReadingSlowly = isSlow;
    vm.start().preemptAt(31);
    assertThat(vm.secondOf("SIGKILL 50")).isBetween(from, to);
  }

  @Test
  void aListOfProcessesThatWasLongInComingIsNotActedOn() {
    vm.hideAHolder();
    vm.node.faults.put(
        "residents",
        () -> {
          vm.blockUntil(20);
          vm.node.faults.put("residents", () -> vm.blockUntil(1000));
        });
    vm.start().preemptAt(61);
    vm.runTo(2.6);
    vm.node.faults.put("residents", () -> vm.blockUntil(1000));
    vm.runTo(30);
    assertThat(vm.node.deeds).doesNotContain("SIGKILL 50");
  }

  @Test
  void anUnmountThatADeadParentBlocksGoesByWayOfThatParentWhichIsSavedForRestore() {
    Mount lustre = vm.node.lustre();
    vm.node.mounts.remove(lustre);
    Mount parent = vm.node.mount("nfs", "server:/shared", "/shared");
    vm.node.mounts.add(
        new Mount(
            lustre.id(),
            parent.id(),
            lustre.device(),
            "/",
            "/shared/lustre",
            "rw",
            false,
            lustre.type(),
            lustre.source(),
            "rw"));
    vm.node.faults.put("unmount /shared/lustre", () -> vm.blockUntil(1000));
    vm.node.faults.put("unmount /shared", () -> assertThat(vm.saved().displaced()).hasSize(1));
    vm.start().preemptAt(31);
    assertThat(vm.secondOf("unmount /shared")).isBetween(2.0, 2.4);
    vm.runTo(3);
    assertThat(vm.log.with("by way of /shared, which does not answer")).hasSize(1);
    vm.start().runTo(6);
    assertThat(vm.saved().displaced())
        .flatExtracting(SavedFileSystem::points)
        .containsExactly("/shared");
  }

  @ParameterizedTest
  @CsvSource({"/lustre/scratch, 12", "/scratch, 1"})
  void aFileSystemWaitsOnlyForASaveOnOneThatIsMountedBelowIt(String point, double second) {
    vm.useDefaultGrace();
    guardNfsAt(point);
    vm.node.addHolder(10, Role.ORDINARY).savesUntil(vm.from(12)).type = "nfs";
    vm.start().preemptAt(31);
    assertThat(vm.secondOf(() -> vm.node.deeds.contains("unmount /lustre")))
        .isBetween(second, second + 0.4);
    assertThat(vm.secondOfRecord()).isBetween(12.0, 12.5);
    assertThat(vm.lastRecord().outcome()).isEqualTo(Outcome.RELEASED);
    assertThat(vm.lastRecord().fileSystems()).hasSize(2);
  }

  @Test
  void theWorstOutcomeIsTheReleasesAndEachChangeOfItIsRecorded() {
    guardNfsAt("/scratch");
    refuse("unmount /scratch");
    vm.start().preemptAt(31);
    vm.runTo(6);
    assertThat(vm.saved().outcome()).isEqualTo(Outcome.HELD);
    vm.node.faults.clear();
    vm.secondOf(() -> vm.isAcknowledged);
    assertThat(vm.records)
        .extracting(EventRecord::outcome)
        .containsExactly(Outcome.HELD, Outcome.RELEASED);
    assertThat(vm.log.with(vm.records.get(0).summary()))
        .singleElement()
        .asString()
        .startsWith("error");
    assertThat(vm.log.with(vm.lastRecord().summary()))
        .singleElement()
        .asString()
        .startsWith("info");
  }

  @Test
  void aFileSystemThatIsMountedAfterTheRecordIsReleasedAndRecordedToo() {
    vm.guardedMounts = List.of("/lustre", "/scratch");
    vm.jetpackWatches = true;
    vm.start().preemptAt(31);
    vm.runTo(3);
    vm.node.mount("nfs", "server:/scratch", "/scratch");
    assertThat(vm.secondOf("unmount /scratch")).isLessThan(4.1);
    vm.runTo(6);
    assertThat(vm.records).extracting(record -> record.fileSystems().size()).containsExactly(1, 2);
  }

  @Test
  void aMountPointThatIsAddedDuringTheGraceIsSavedForRestore() {
    vm.node.jobHasFinished = () -> false;
    vm.start().preemptAt(31);
    vm.runTo(1.5);
    Mount lustre = vm.node.lustre();
    vm.node.mounts.add(
        new Mount(
            99,
            lustre.parentId(),
            lustre.device(),
            "/",
            "/data",
            "rw",
            false,
            lustre.type(),
            lustre.source(),
            "rw"));
    vm.runTo(3);
    assertThat(vm.saved().released())
        .flatExtracting(SavedFileSystem::points)
        .containsExactlyInAnyOrder("/lustre", "/data");
  }

  @Test
  void restoreWaitsForAnUnmountThatIsUnderWay() {
    vm.node.faults.put("unmount /lustre", () -> vm.blockUntil(1.15));
    vm.start().preemptAt(31);
    vm.runTo(1.1);
    vm.loop.tell(vm.agent::dismiss);
    vm.secondOf(vm.agent.evictions()::isAtRest);
    assertThat(vm.node.deeds).contains("unmount /lustre");
    vm.runTo(3);
    assertThat(vm.store.isLocked).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"100, 4", "3.5, 3.5"})
  void aContainerThatStartsDuringTheGraceLosesItsCopyWithTheMount(double ends, double second) {
    vm.node.jobHasFinished = vm.from(ends);
    vm.start().preemptAt(31);
    vm.runTo(1.5);
    startContainer();
    double own = vm.secondOf("unmount /lustre");
    assertThat(own).isBetween(second, second + 0.1);
    assertThat(vm.secondOf(UNMOUNT_COPY) - own).isLessThan(0.01);
  }

  @Test
  void aHolderBelowThatIsNotSavingIsWaitedForOnlyForTheGrace() {
    guardNfsAt("/lustre/scratch");
    vm.node.addHolder(10, Role.ORDINARY).ignoresSigterm().type = "nfs";
    vm.start().preemptAt(31);
    assertThat(vm.secondOf(() -> vm.node.deeds.contains("unmount /lustre"))).isBetween(4.0, 4.1);
  }

  @Test
  void nothingIsAcknowledgedWhileANewcomerIsHeld() {
    vm.guardedMounts = List.of("/lustre", "/scratch");
    refuse("unmount /scratch");
    vm.node.lastUnmount =
        () -> {
          vm.node.remove("llite|osc|mdc");
          vm.node.mount("nfs", "server:/scratch", "/scratch");
        };
    vm.start().preemptAt(31);
    vm.runTo(10);
    assertThat(vm.records).extracting(EventRecord::outcome).containsExactly(Outcome.HELD);
    assertThat(vm.isAcknowledged).isFalse();
  }

  @Test
  void restoreStartsNoUnmountThatWasStillWaitingForItsTurn() {
    for (int i = 0; i < 6; i++) {
      Namespace other =
          new Namespace("mnt:[1" + i + "]", "/proc/7" + i + "/ns/mnt", Optional.empty());
      vm.node.copies.put(other, new ArrayList<>(vm.node.mounts));
      vm.node.faults.put("unmount /lustre in " + other.name(), () -> vm.blockUntil(1.15));
    }
    vm.start().preemptAt(31);
    vm.runTo(1.01);
    vm.loop.tell(vm.agent::dismiss);
    vm.runTo(5);
    assertThat(vm.node.deeds).filteredOn(deed -> deed.contains(" in ")).hasSize(4);
  }
}
