package lustreguard.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import lustreguard.linux.MountInfo;
import lustreguard.lustre.Parameter;
import lustreguard.shield.Exposure;
import lustreguard.shield.Shield;
import lustreguard.shield.ShieldPolicy;
import lustreguard.simulation.VirtualLoop;
import lustreguard.testing.InMemory;
import lustreguard.work.Call;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShieldTest {
  private static final String SYNC = "sync /lustre";

  @TempDir(factory = InMemory.class)
  Path root;

  private VirtualAgent vm;

  @BeforeEach
  void mount() throws IOException {
    vm = new VirtualAgent(root.resolve("2.15"), "2.15");
    vm.shield = policy(ShieldPolicy.Mode.ON, null);
  }

  private static ShieldPolicy policy(ShieldPolicy.Mode mode, Duration lockAge) {
    return new ShieldPolicy(
        mode, Duration.ofSeconds(2), Optional.ofNullable(lockAge), OptionalLong.of(16L << 30));
  }

  private void endTheHolder() {
    vm.node.deeds.add("SIGKILL");
  }

  private long syncs() {
    return vm.node.deeds.stream().filter(SYNC::equals).count();
  }

  @Test
  void itSyncsAtEachIntervalButOnlyWhileSomethingIsUnwritten() {
    vm.start().runTo(10.1);
    assertThat(syncs()).isZero();
    vm.fill(1);
    assertThat(vm.secondOf(SYNC)).isLessThan(12.1);
    vm.runTo(21);
    assertThat(syncs()).isEqualTo(5);
    vm.fill(0);
    vm.runTo(30);
    assertThat(syncs()).isEqualTo(5);
  }

  @ParameterizedTest
  @ValueSource(ints = {250, 700, 1000, 1001, 1400, 3000, 10_000})
  void aFirstWriteIsSyncedWithinThreeSecondsWhateverThePollInterval(int millis) {
    vm.pollInterval = Duration.ofMillis(millis);
    vm.start();
    for (double second = 5; second < 100; second += 7.3) {
      vm.runTo(second);
      vm.node.deeds.clear();
      vm.fill(1);
      assertThat(vm.secondOf(SYNC)).isLessThan(second + 3);
      vm.fill(0);
    }
  }

  @Test
  void anIdleNodeListsItsTargetsLessOftenThanItReadsThem() throws IOException {
    vm.node.write(".*/resource_count", "0");
    vm.start().runTo(5);
    vm.node.listings = 0;
    vm.runTo(105);
    assertThat(vm.node.listings).isBetween(9, 11);
  }

  @ParameterizedTest
  @ValueSource(doubles = {5, 10.1, 11, 12.1, 19.9})
  void anOstThatIsAddedIsFoundWithinFourteenSeconds(double second) throws IOException {
    vm.start().runTo(second);
    vm.node.addOst("OST0002", 4096);
    assertThat(vm.secondOf(SYNC)).isLessThan(second + 14);
  }

  @Test
  void theTargetsAreListedAgainAtOnceIfOneHasGone() throws IOException {
    vm.start().runTo(2.5);
    vm.node.addOst("OST0002", 4096);
    Files.delete(vm.node.find(".*OST0001.*/cur_dirty_bytes").get(0));
    assertThat(vm.secondOf(SYNC)).isLessThan(4.6);
  }

  @Test
  void theTargetsAreListedAgainAtOnceAfterAMount() throws IOException {
    vm.start().runTo(2.5);
    vm.node.addOst("OST0002", 4096);
    vm.node.mounts.addAll(
        MountInfo.parse(
            "990 1 0:99 / /again rw - lustre 10.9.0.1@tcp:/lustrefs rw\n".getBytes(UTF_8)));
    vm.loop.tell(() -> vm.agent.readInventory(vm.loop.now()));
    assertThat(vm.secondOf(SYNC)).isLessThan(4.6);
  }

  @Test
  void aBacklogIsSyncedOnlyIfTheServersAreKnownToTakeItQuickly() {
    vm.bandwidth = 10;
    vm.fill(500);
    vm.start().runTo(20);
    assertThat(syncs()).isZero();
    vm.fill(5000);
    vm.bandwidth = 1000;
    assertThat(vm.secondOf(SYNC)).isLessThan(25);
  }

  @Test
  void aServerThatIsDownIsNeitherSyncedToNorAskedToTakeItsLocks() throws IOException {
    vm.node.silence("OST0000", "DISCONN");
    endTheHolder();
    vm.start().runTo(45);
    assertThat(syncs()).isZero();
    assertThat(vm.node.drops).containsExactlyInAnyOrder("lustrefs-OST0001", "lustrefs-MDT0000");
  }

  @Test
  void aSyncThatNeverReturnsIsTheLastAndDelaysNoRelease() {
    vm.node.onSync =
        () -> {
          throw VirtualLoop.Blocked.forEver();
        };
    vm.fill(1);
    vm.start().runTo(20.5);
    assertThat(syncs()).isOne();
    vm.preemptAt(51);
    assertThat(vm.secondOf("unmount")).isLessThan(21.1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void locksAreGivenBackOnceTheNodeHasBeenIdleForHalfAMinute(boolean jobHoldsNothing) {
    if (jobHoldsNothing) {
      endTheHolder();
      vm.node.hasJobs = true;
    }
    vm.start().runTo(101);
    assertThat(vm.node.drops).isEmpty();
    endTheHolder();
    vm.node.hasJobs = false;
    assertThat(vm.secondOf(() -> !vm.node.drops.isEmpty())).isBetween(131.0, 142.0);
    vm.runTo(300);
    assertThat(vm.node.drops).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({
    "AUTO, true, false, true",
    "AUTO, false, false, false",
    "ON, false, false, true",
    "OFF, true, false, false",
    "ON, true, true, false"
  })
  void itIsOnForSpotOrWhenAskedButNeverInADryRun(
      ShieldPolicy.Mode mode, boolean spot, boolean dryRun, boolean isOn) {
    vm.shield = policy(mode, Duration.ofSeconds(5));
    vm.dryRun = dryRun;
    vm.fill(1);
    Shield shield = vm.start().agent.shield().orElseThrow();
    shield.setSpot(spot);
    vm.runTo(5);
    assertThat(shield.isOn()).isEqualTo(isOn);
    assertThat(vm.node.deeds.isEmpty()).isEqualTo(!isOn);
  }

  @ParameterizedTest
  @CsvSource({"2.15, 3900000, ''", "2.17, 600000, LFRU"})
  void aSuccessorPutsBackWhatWasTunedUnlessSomebodyHasChangedItSince(
      String version, String age, String policy) throws IOException {
    vm = new VirtualAgent(root.resolve("again"), version);
    vm.shield = policy(ShieldPolicy.Mode.ON, Duration.ofSeconds(5));
    vm.start().runTo(1);
    assertThat(tuning()).containsExactly("5000", "1", policy.isEmpty() ? "" : "LRU");
    int writes = vm.node.deeds.size();
    vm.start().runTo(30);
    assertThat(vm.node.deeds).hasSize(writes);

    vm.shield = policy(ShieldPolicy.Mode.ON, Duration.ofSeconds(7));
    vm.start().runTo(31);
    assertThat(tuning()).startsWith("7000");

    vm.node.set(vm.ost, Parameter.LOCK_SCAN_PERIOD, 3);
    vm.shield = policy(ShieldPolicy.Mode.OFF, Duration.ofSeconds(7));
    vm.start().runTo(34);
    assertThat(tuning()).containsExactly(age, "3", policy);
  }

  private List<String> tuning() {
    return Stream.of(Parameter.LOCK_AGE, Parameter.LOCK_SCAN_PERIOD, Parameter.LOCK_POLICY)
        .map(parameter -> vm.node.read(vm.ost, parameter).orElse(""))
        .toList();
  }

  @Test
  void appendsToADataOnMdtFileAreSyncedAndCounted() throws IOException {
    vm.start().runTo(5);
    vm.node.write(".*MDT0000.*/cur_dirty_grant_bytes", "5120");
    assertThat(vm.secondOf(SYNC)).isLessThan(8);
    assertThat(exposure().unwrittenBytes()).isEqualTo(5120);
  }

  @ParameterizedTest
  @CsvSource({"16384, 0", "16385, 1"})
  void aCleanCacheThatWouldOutlastANoticeIsTrimmed(long used, int trims) throws IOException {
    Files.writeString(
        root.resolve("2.15/proc/fs/lustre/osc/" + vm.ost + "/osc_cached_mb"),
        "used_mb: " + used + "\nbusy_cnt: 0\nreclaim: 0\n");
    vm.start().runTo(5);
    assertThat(vm.node.deeds).filteredOn("lustrefs-OST0000 CACHED_MB 16384"::equals).hasSize(trims);
  }

  @Test
  void silentOstsKeepNoOtherTargetFromGivingBackItsLocks() throws IOException {
    vm.node.silence("OST0000", "FULL");
    vm.node.silence("OST0001", "FULL");
    endTheHolder();
    vm.start().runTo(45);
    assertThat(vm.node.drops).containsExactly("lustrefs-MDT0000");
  }

  @Test
  void anExposureThatCannotBeReadIsNotZero() throws IOException {
    vm.node.write(".*/resource_count", "2");
    vm.fill(3);
    vm.start().runTo(1);
    assertThat(exposure()).isEqualTo(new Exposure(true, 3 * VirtualAgent.MIB, 6L));
    vm.node.write(".*OST0001.*/cur_dirty_bytes", "");
    assertThat(exposure()).isEqualTo(new Exposure(true, null, 6L));
  }

  @Test
  void hundredsOfOstsAreWatchedAndSummedAtASlowerPace() throws IOException {
    for (int i = 2; i < 300; i++) {
      vm.node.addOst("OST%04x".formatted(i), 0);
    }
    vm.node.write(".*/resource_count", "1");
    vm.start().runTo(10.1);
    vm.fill(3);
    assertThat(vm.secondOf(SYNC)).isLessThan(14.2);
    assertThat(exposure()).isEqualTo(new Exposure(true, 3 * VirtualAgent.MIB, 301L));
    vm.node.write(".*OST0001.*/cur_dirty_bytes", "");
    vm.runTo(20);
    assertThat(exposure().unwrittenBytes()).isNull();
  }

  private Exposure exposure() {
    Call<Exposure> reading =
        vm.agent.shield().orElseThrow().measure(vm.agent.guarded(), vm.loop.now());
    vm.secondOf(reading::isDone);
    return reading.value().orElseThrow();
  }
}
