package lustreguard.release;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import lustreguard.events.Document;
import lustreguard.events.Event;
import lustreguard.eviction.Agent;
import lustreguard.eviction.EventPolicy;
import lustreguard.eviction.ExternalServices;
import lustreguard.eviction.HookApproval;
import lustreguard.hooks.SiteHooks;
import lustreguard.inventory.Selection;
import lustreguard.jobs.JobOptions;
import lustreguard.record.EventRecord;
import lustreguard.simulation.VirtualLoop;
import lustreguard.state.SavedState;
import lustreguard.state.Store;
import lustreguard.testing.InMemory;
import lustreguard.testing.Lines;
import lustreguard.time.Moment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When the unmount comes on a node where jetpack watches, in virtual time. */
class JetpackHooksTest {
  private static final String VM = "hpc_7";
  private static final Duration MOMENT = ofMillis(100);

  private final Lines log = new Lines();
  private final VirtualLoop loop = new VirtualLoop(() -> 100_000);
  private final List<Event> listed = new ArrayList<>();
  private final List<String> acknowledged = new ArrayList<>();
  private FakeLustreNode node;
  private Agent agent;
  private Moment began;
  private HookApproval approval;

  @BeforeEach
  void mount(@TempDir(factory = InMemory.class) Path root) throws IOException {
    node = new FakeLustreNode(root, "2.15");
  }

  private void start(Duration grace, ExternalServices.OtherProjects jetpackHooks) {
    agent =
        new Agent(
            new Agent.Options(
                new Selection(List.of(), List.of()),
                new EventPolicy(grace, grace),
                ReleaseOptions.PLAIN,
                Optional.empty(),
                false),
            new Actions(loop, node, Store.NONE, JobOptions.NONE, SiteHooks.NONE, loop, false),
            new ExternalServices(
                List.of(),
                Optional.of(acknowledged::add),
                vmName -> new EventRecord.NodeNames(vmName, "node"),
                () -> true,
                jetpackHooks),
            SavedState.NONE,
            () -> {},
            log);
    agent.evictions().named(VM);
    loop.drive(agent);
    began = loop.now();
  }

  private void publish(String type, int notice, String... vms) {
    listed.add(
        new Event(
            "id-" + type,
            type,
            notice == 0 ? "Started" : "Scheduled",
            notice == 0 ? null : loop.wallTime().plusSeconds(notice),
            List.of(vms),
            "",
            ""));
    poll();
    // Or this poll would pass for one that a hook has asked for.
    loop.after(ofMillis(1), () -> {});
    loop.runUntil(() -> false, ofMillis(1));
  }

  private void poll() {
    Document document = new Document(List.copyOf(listed), 0, loop.wallTime(), loop.now());
    loop.tell(() -> agent.evictions().polled(document, loop.now()));
  }

  private void callHook(String type) {
    loop.tell(() -> approval = agent.evictions().hookBegan(type, loop.now()));
    poll();
  }

  private boolean isApproved() {
    assertThat(loop.runUntil(() -> approval.answer().isPresent(), ofMinutes(15))).isTrue();
    loop.tell(approval::end);
    return approval.answer().orElseThrow().approved();
  }

  private void assertUnmountedAt(Duration time) {
    loop.runUntil(
        () -> node.deeds.stream().anyMatch(deed -> deed.startsWith("unmount")), ofMinutes(15));
    assertThat(loop.now().since(began))
        .as(() -> String.join("\n", log.all()))
        .isBetween(time, time.plus(MOMENT));
  }

  @Test
  void withNoOtherHookNothingIsWaitedFor() {
    start(ofSeconds(20), "Preempt"::equals);
    publish("Terminate", 300, VM);
    assertUnmountedAt(Duration.ZERO);
  }

  @Test
  void aHookIsWaitedForUntilItHasComeAndEnded() {
    start(ofSeconds(20), type -> true);
    publish("Terminate", 300, VM);
    loop.after(
        ofSeconds(5),
        () -> {
          loop.tell(agent.evictions()::otherHooksBegan);
          callHook("Terminate");
        });
    loop.after(ofSeconds(12), () -> loop.tell(agent.evictions()::otherHooksEnded));
    assertUnmountedAt(ofSeconds(12));
    assertThat(isApproved()).isTrue();
  }

  @Test
  void aHookThatEndedBeforeTheAgentsPollIsNotWaitedFor() {
    start(ofSeconds(20), type -> true);
    loop.tell(() -> approval = agent.evictions().hookBegan("Terminate", loop.now()));
    publish("Terminate", 300, VM);
    assertUnmountedAt(Duration.ZERO);
  }

  @ParameterizedTest
  @CsvSource({"3, 30, 3", "600, 300, 20", "600, 12, 7", "600, 0, 0"})
  void aHookThatNeverComesLeavesTheReleaseItsPart(int grace, int notice, int unmounted) {
    start(ofSeconds(grace), type -> true);
    publish("Preempt", notice, VM);
    assertUnmountedAt(ofSeconds(unmounted));
  }

  @ParameterizedTest
  @CsvSource({"20, 300, 20", "120, 300, 120", "600, 30, 25"})
  void aHookThatNeverEndsLeavesTheReleaseItsPart(int grace, int notice, int unmounted) {
    start(ofSeconds(grace), type -> true);
    loop.tell(agent.evictions()::otherHooksBegan);
    publish("Terminate", notice, VM);
    callHook("Terminate");
    assertUnmountedAt(ofSeconds(unmounted));
    assertThat(isApproved()).isTrue();
  }

  @Test
  void aScriptThatCannotBeReadIsNotWaitedFor() {
    start(
        ofSeconds(20),
        type -> {
          throw VirtualLoop.Blocked.forEver();
        });
    publish("Terminate", 300, VM);
    assertUnmountedAt(ofMillis(500));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Reboot", "Redeploy"})
  void aRestartIsReleasedForJetpacksHookAloneAndLeftToItToApprove(String type) {
    start(ofSeconds(20), any -> true);
    publish(type, 900, VM);
    loop.after(ofSeconds(100), () -> callHook(type));
    loop.runUntil(() -> !node.deeds.isEmpty(), ofSeconds(99));
    assertThat(node.deeds).isEmpty();
    assertUnmountedAt(ofSeconds(100));
    assertThat(isApproved()).isTrue();
    poll();
    loop.runUntil(() -> false, ofMinutes(2));
    assertThat(agent.evictions().isReleasing()).isTrue();
    assertThat(acknowledged).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "Reboot, 900, other_7, Reboot",
    "Reboot, 0, hpc_7, Reboot",
    "Redeploy, 900, hpc_7, Reboot",
    "Reboot, 900, hpc_7, Preempt",
    "Freeze, 900, hpc_7, Freeze"
  })
  void nobodyIsKilledForAHookWithNoSuchEventToApprove(
      String type, int notice, String vm, String hook) {
    start(ofSeconds(20), any -> false);
    publish(type, notice, vm);
    callHook(hook);
    assertThat(isApproved()).isFalse();
    publish("Reboot", 900, VM);
    loop.runUntil(() -> false, ofMinutes(2));
    assertThat(node.deeds).isEmpty();
  }

  @Test
  void aRebootOfSeveralVmsIsReleasedButNotApproved() {
    start(ofSeconds(20), any -> false);
    publish("Reboot", 900, VM, "hpc_8");
    callHook("Reboot");
    assertUnmountedAt(Duration.ZERO);
    assertThat(isApproved()).isFalse();
  }
}
