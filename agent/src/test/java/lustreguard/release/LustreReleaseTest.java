package lustreguard.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.contentOf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import lustreguard.check.Finding;
import lustreguard.check.MountCheck;
import lustreguard.events.Event;
import lustreguard.eviction.Agent;
import lustreguard.eviction.EventPolicy;
import lustreguard.eviction.ExternalServices;
import lustreguard.hooks.SiteHooks;
import lustreguard.inventory.Selection;
import lustreguard.jobs.JobOptions;
import lustreguard.lustre.Client;
import lustreguard.lustre.LustreFiles;
import lustreguard.lustre.Target;
import lustreguard.record.EventRecord;
import lustreguard.record.Outcome;
import lustreguard.record.ReleaseReport;
import lustreguard.simulation.VirtualLoop;
import lustreguard.state.SavedState;
import lustreguard.state.Store;
import lustreguard.testing.InMemory;
import lustreguard.testing.Lines;
import lustreguard.time.Clock;
import lustreguard.time.GracePeriod;
import lustreguard.time.Tick;
import lustreguard.work.ThreadPools;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A plain mount, a subdirectory, a bind and a second mount: three clients, one device number. */
@ParameterizedClass
@ValueSource(strings = {"2.15", "2.17"})
class LustreReleaseTest {
  private static final Selection EVERY_MOUNT = new Selection(List.of(), List.of());

  private final Lines log = new Lines();
  private final String version;
  private FakeLustreNode node;
  private final VirtualLoop loop = new VirtualLoop(() -> 100_000);
  private Release release;

  LustreReleaseTest(String version) {
    this.version = version;
  }

  @BeforeEach
  void mount(@TempDir(factory = InMemory.class) Path root) throws IOException {
    node = new FakeLustreNode(root, version);
  }

  private void begin(Selection selection, boolean dryRun) {
    Actions actions =
        new Actions(loop, node, Store.NONE, JobOptions.NONE, SiteHooks.NONE, loop, false);
    Agent agent =
        new Agent(
            new Agent.Options(
                selection,
                new EventPolicy(Duration.ZERO, Duration.ZERO),
                ReleaseOptions.PLAIN,
                Optional.empty(),
                dryRun),
            actions,
            new ExternalServices(
                List.of(),
                Optional.empty(),
                vmName -> new EventRecord.NodeNames(vmName, "node"),
                () -> false),
            SavedState.NONE,
            () -> {},
            log);
    ReleaseRequest request =
        new ReleaseRequest(
            Event.standingFor("Test"),
            GracePeriod.fixed(Duration.ofSeconds(1)),
            Optional.empty(),
            true,
            false);
    release = agent.release(request, earlier -> false, new Tick(loop));
    loop.drive(release);
  }

  private void begin() {
    begin(EVERY_MOUNT, false);
  }

  private ReleaseReport report() {
    return release.report(loop.now());
  }

  private void runUntil(BooleanSupplier condition) {
    assertThat(loop.runUntil(condition, Duration.ofSeconds(30)))
        .as(() -> String.join("\n", log.all()))
        .isTrue();
  }

  private String await(Outcome outcome) {
    runUntil(() -> report().outcome() == outcome);
    assertThat(release.isFinished()).isEqualTo(outcome.isGone());
    return report().summary();
  }

  private List<String> cleared() {
    return node.find(".*/lru_size").stream()
        .filter(file -> contentOf(file.toFile()).startsWith("clear"))
        .map(file -> file.getParent().getFileName().toString())
        .toList();
  }

  @Test
  void theParameterFilesAreUnderstood() throws IOException {
    List<Client> clients = node.lustreClients();
    assertThat(clients)
        .hasSize(3)
        .allMatch(
            client -> client.fileSystemName().equals("lustrefs") && client.targets().size() == 3);
    List<Target> targets =
        clients.stream()
            .flatMap(client -> client.targets().stream())
            .map(node::lustreTarget)
            .toList();
    assertThat(targets)
        .allMatch(target -> target.state().matches("FULL|IDLE") && target.trouble().isEmpty());
    assertThat(targets).anyMatch(target -> target.lockedObjects() > 0 && target.dirtyBytes() > 0);
  }

  @Test
  void lockCountIsNeverReadBecauseDuringATeardownThatPanicsTheKernel() throws IOException {
    node.write(".*/lock_count", "4711");
    assertThat(
            node.lustreClients().stream()
                .flatMap(client -> client.targets().stream())
                .map(node::lustreTarget))
        .isNotEmpty()
        .noneMatch(target -> target.lockedObjects() == 4711);
  }

  @Test
  void everyMountIsFoundUnaidedAndEveryTargetCleared() throws IOException {
    begin();
    await(Outcome.RELEASED);
    assertThat(report().fileSystems()).hasSize(1);
    assertThat(node.deeds)
        .startsWith("SIGTERM")
        .contains("unmount /mnt/l", "unmount /mnt/s", "unmount /mnt/b", "unmount /mnt/2")
        .hasSize(5);
    assertThat(cleared()).hasSize(9).noneMatch(name -> name.startsWith("MGC"));
  }

  @Test
  void aClientThatSomethingUnseenKeepsHasOnlyDroppedItsLocks() throws IOException {
    node.lastUnmount = () -> {};
    begin();
    await(Outcome.LOCKS_DROPPED);
    node.remove("llite|osc|mdc");
    await(Outcome.RELEASED);
  }

  @Test
  void theEndOfLliteIsNoProofAndASlowDisconnectIsUnconfirmed() throws IOException {
    node.lastUnmount = () -> node.remove("llite|osc");
    begin();
    assertThat(await(Outcome.LOCKS_DROPPED)).contains("the unmount has not finished");
    runUntil(() -> report().summary().contains("its disconnect took more than"));
    node.remove("mdc");
    await(Outcome.UNCONFIRMED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"FULL", "DISCONN"})
  void aTargetThatNeverAnswersHoldsUpNoOther(String state) throws IOException {
    node.silence("OST0001", state);
    node.lastUnmount = () -> node.remove("llite");
    begin();
    assertThat(await(Outcome.HELD))
        .contains(
            "lustrefs-OST0001 has 2 locked objects and 8192 unwritten bytes, and has not answered");
    assertThat(cleared()).hasSize(6).noneMatch(name -> name.contains("OST0001"));
    runUntil(
        () ->
            report().fileSystems().get(0).reasons().stream()
                .anyMatch(reason -> reason.matches(".*(is DISCONN|took more than).*")));
    node.remove("osc|mdc");
    await(Outcome.UNCONFIRMED);
  }

  @Test
  void aTargetThatSomebodyAbandonedIsUnconfirmed() throws IOException {
    node.write("/sys/fs/lustre/osc/.*OST0000.*/active", "0");
    begin();
    assertThat(await(Outcome.UNCONFIRMED)).contains("lustrefs-OST0000 is deactivated");
  }

  @Test
  void aReleaseIsAtNoStepReportedAsDoneBeforeItIs() {
    begin();
    runUntil(
        () -> {
          assertThat(report().isGone() && !node.find("/sys/fs/lustre/osc").isEmpty()).isFalse();
          return report().isGone();
        });
  }

  @Test
  void aSysfsThatCannotBeListedProvesNothing() throws IOException {
    node.lastUnmount =
        () -> {
          node.remove("llite|osc|mdc");
          node.jam("osc");
        };
    begin();
    assertThat(await(Outcome.HELD)).contains("cannot be read");
    Files.delete(node.find("/sys/fs/lustre/osc").get(0));
    await(Outcome.RELEASED);
  }

  @Test
  void withoutSysfsOnlyAKernelThatLacksLustreHasNoClient(
      @TempDir(factory = InMemory.class) Path root) throws IOException {
    Path types = Files.createDirectory(root.resolve("proc")).resolve("filesystems");
    Files.writeString(types, "nodev\ttmpfs\n");
    assertThat(new LustreFiles(root).clients()).isEmpty();
    Files.writeString(types, "nodev\ttmpfs\nnodev\tlustre\n");
    assertThatThrownBy(new LustreFiles(root)::clients).hasMessageContaining("/sys is not mounted");
  }

  @Test
  void withOneMountPointNamedTheOtherSourceIsSpared() {
    node.lastUnmount = () -> {};
    begin(new Selection(List.of("/mnt/s"), List.of()), false);
    await(Outcome.LOCKS_DROPPED);
    assertThat(node.deeds).containsExactly("SIGTERM", "unmount /mnt/s");
    assertThat(cleared()).hasSize(3);
  }

  @Test
  void withoutDebugfsAnsweredDropsAreEvidenceEnough() throws IOException {
    for (Path state : node.find(".*_server_uuid")) {
      Files.delete(state);
    }
    begin();
    await(Outcome.RELEASED);
  }

  @Test
  void aClientThatWasDetachedBeforeTheAgentStartedIsStillGuarded() throws IOException {
    node.mounts.removeIf(mount -> mount.type().equals("lustre"));
    begin();
    await(Outcome.LOCKS_DROPPED);
    assertThat(node.deeds).contains("SIGTERM");
  }

  @Test
  void aMountWithNoClientInSysfsCannotBeProved() throws IOException {
    node.remove("llite|osc|mdc");
    begin();
    runUntil(() -> report().outcome() != null);
    assertThat(report().summary()).contains("outcome held", "nothing can be proved");
  }

  @Test
  void ignoredMountsAreLeftAlone() throws IOException {
    begin(new Selection(List.of(), List.of("/mnt/l", "/mnt/s")), false);
    assertThat(await(Outcome.RELEASED)).contains("nothing to release");
    assertThat(node.deeds).isEmpty();
    assertThat(cleared()).isEmpty();
  }

  @Test
  void aDryRunDropsNoLock() throws IOException {
    begin(EVERY_MOUNT, true);
    runUntil(() -> report().isGone());
    assertThat(report().summary()).contains("would release /mnt/l and end 1 process");
    assertThat(node.deeds).isEmpty();
    assertThat(cleared()).isEmpty();
  }

  @Test
  void checkNamesATargetThatIsDisconnected() throws IOException {
    node.silence("OST0001", "DISCONN");
    assertThat(
            new MountCheck(
                    node,
                    SavedState.NONE,
                    EVERY_MOUNT,
                    Path.of("/nowhere"),
                    ThreadPools.start(Clock.SYSTEM))
                .run())
        .filteredOn(finding -> finding.level() == Finding.Level.PROBLEM)
        .extracting(Finding::message)
        .containsExactly("lustrefs-OST0001 is DISCONN, so data for it cannot be flushed");
  }
}
