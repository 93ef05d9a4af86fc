package lustreguard.cli;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import lustreguard.cyclecloud.ClusterNode;
import lustreguard.cyclecloud.HookKeeper;
import lustreguard.cyclecloud.Jetpack;
import lustreguard.daemon.ActivityReader;
import lustreguard.daemon.AutomaticRestore;
import lustreguard.daemon.Control;
import lustreguard.daemon.Daemon;
import lustreguard.daemon.Heartbeat;
import lustreguard.daemon.HookFallback;
import lustreguard.daemon.Identity;
import lustreguard.daemon.JitWarmUp;
import lustreguard.daemon.ManualRelease;
import lustreguard.daemon.RunningAgent;
import lustreguard.events.AzureVm;
import lustreguard.events.MetadataClient;
import lustreguard.eviction.Agent;
import lustreguard.eviction.EventPolicy;
import lustreguard.eviction.ExternalServices;
import lustreguard.hooks.HookDirectory;
import lustreguard.jobs.JobOptions;
import lustreguard.journal.Log;
import lustreguard.linux.Host;
import lustreguard.linux.Subprocess;
import lustreguard.linux.Systemd;
import lustreguard.lustre.LustreFiles;
import lustreguard.node.Kernel;
import lustreguard.node.LinuxKernel;
import lustreguard.node.Roles;
import lustreguard.publish.ReportDirectory;
import lustreguard.publish.Webhook;
import lustreguard.record.Destination;
import lustreguard.release.Actions;
import lustreguard.release.ReleaseOptions;
import lustreguard.scheduler.detection.Schedulers;
import lustreguard.settings.Endpoint;
import lustreguard.settings.Settings;
import lustreguard.settings.SettingsJson;
import lustreguard.state.SavedState;
import lustreguard.state.StateDirectory;
import lustreguard.state.Store;
import lustreguard.text.Failure;
import lustreguard.time.Clock;
import lustreguard.time.Wakeup;
import lustreguard.work.Loop;
import lustreguard.work.ThreadPools;
import okhttp3.HttpUrl;

/** Builds the agent's parts from the settings. */
final class Wiring {
  private static final Duration DEAD_DISK = Duration.ofSeconds(3);

  final ThreadPools pools;
  final ClusterNode node;
  final Schedulers schedulers;
  final Store store;
  final Identity identity;
  private final Settings settings;
  private final Log log;
  private final Optional<Jetpack> jetpack;
  private final Roles roles;
  private final Kernel kernel;

  Wiring(Settings settings, Clock clock, Log log) throws IOException {
    this.settings = settings;
    this.log = log;
    pools = ThreadPools.start(clock);
    jetpack =
        Optional.of(new Jetpack(settings.jetpackHome()))
            .filter(found -> settings.worksWithJetpack() && found.isInstalled());
    node = new ClusterNode(jetpack, settings.nodeName(), pools, log);
    identity = new Identity(node::name, Host.bootId());
    schedulers = new Schedulers(settings.schedulers(), node, settings.lastingDirectory(), pools);
    Store saved = new StateDirectory(settings.stateDirectory(), Host.bootId(), log);
    store = settings.dryRun() ? saved.readOnly() : saved;
    roles = new Roles(pools, settings.sparedUsers(), settings.jetpackHome());
    kernel = new LinuxKernel(pools, new LustreFiles(Path.of("/")), roles);
  }

  /** Where the launcher found the agent's files. */
  static Path home() {
    return Path.of(
        requireNonNull(System.getProperty("lustreguard.home"), "start it with bin/lustre-guard"));
  }

  static Path launcher() {
    return home().resolve("bin/lustre-guard");
  }

  static Optional<HttpUrl> endpoint(Settings settings) {
    return Endpoint.choose(settings.endpoint(), AzureVm.isIdentifiedBy(AzureVm.ASSET_TAG_FILE));
  }

  static List<String> endpointProblems(Settings settings) {
    return endpoint(settings).isPresent() ? List.of() : List.of(Endpoint.NOT_AZURE);
  }

  Kernel kernel() {
    return kernel;
  }

  Control control() {
    return new Control(settings.stateDirectory(), pools);
  }

  HookDirectory siteHooks() {
    return new HookDirectory(settings.hooksDirectory(), pools.side());
  }

  /** Nothing, if the disk does not answer. */
  SavedState savedState() {
    return pools
        .side()
        .start(() -> SavedState.load(store))
        .result(pools.clock().after(DEAD_DISK))
        .orElse(SavedState.NONE);
  }

  ManualRelease manualRelease() {
    Loop loop = new Loop(pools);
    return new ManualRelease(
        agent(
            loop,
            Optional.empty(),
            Optional.empty(),
            ExternalServices.OtherProjects.NONE,
            () -> {}),
        loop,
        pools.clock());
  }

  HookFallback hookFallback() {
    return new HookFallback(
        runningAgent(metadata(), false, ExternalServices.OtherProjects.NONE),
        node,
        store,
        settings.vmName(),
        settings.pollInterval(),
        pools.clock(),
        log);
  }

  Daemon daemon() {
    MetadataClient metadata = metadata();
    Optional<HookKeeper> hooks = jetpack.filter(found -> !settings.dryRun()).map(this::hookKeeper);
    RunningAgent agent =
        runningAgent(
            metadata,
            settings.acknowledge(),
            type -> hooks.isPresent() && hooks.get().othersHaveHooks(type));
    ActivityReader activity = new ActivityReader(agent, kernel, schedulers, pools);
    return new Daemon(
        agent,
        node,
        schedulers,
        store,
        hooks,
        reportDirectory()
            .filter(found -> !settings.dryRun())
            .map(found -> new Heartbeat(found, identity, activity, store, pools, log)),
        new AutomaticRestore(store, schedulers, reportDirectory(), pools, log),
        new JitWarmUp(options(), kernel, roles, metadata, pools),
        new Systemd(System.getenv(), pools.clock(), log),
        new Daemon.Options(
            endpoint(settings).orElseThrow().toString().replaceFirst("/$", ""),
            settings.vmName(),
            settings.pollInterval(),
            settings.stateDirectory(),
            settings.metricsFile(),
            settings.selection(),
            settings.shield(),
            settings.dryRun()),
        pools,
        log);
  }

  private MetadataClient metadata() {
    return new MetadataClient(
        endpoint(settings).orElseThrow(() -> Failure.usage(Endpoint.NOT_AZURE)),
        pools.clock(),
        identity::learn);
  }

  Optional<ReportDirectory> reportDirectory() {
    return settings
        .reportDirectory()
        .map(path -> new ReportDirectory(path, Optional.of(settings.selection())));
  }

  private RunningAgent runningAgent(
      MetadataClient metadata, boolean acknowledge, ExternalServices.OtherProjects otherProjects) {
    Loop loop = new Loop(pools);
    Wakeup changed = new Wakeup();
    Agent agent =
        agent(
            loop,
            settings.webhookOptions().map(Webhook::new),
            acknowledge ? Optional.of(metadata::acknowledge) : Optional.empty(),
            otherProjects,
            changed::signal);
    return new RunningAgent(agent, loop, metadata, changed, pools.clock(), log);
  }

  private Agent agent(
      Loop loop,
      Optional<Webhook> webhook,
      Optional<ExternalServices.Acknowledger> acknowledger,
      ExternalServices.OtherProjects otherProjects,
      Runnable changed) {
    List<Destination> destinations = new ArrayList<>();
    jetpack.ifPresent(destinations::add);
    reportDirectory().ifPresent(destinations::add);
    webhook.ifPresent(destinations::add);
    JobOptions jobs =
        new JobOptions(
            schedulers, settings.graceCheckpoint(), settings.requeue(), settings.ptrace());
    return new Agent(
        options(),
        new Actions(loop, kernel, store, jobs, siteHooks(), pools.clock(), false),
        new ExternalServices(
            destinations, acknowledger, identity::describe, node::isMonitored, otherProjects),
        savedState(),
        changed,
        log);
  }

  EventPolicy policy() {
    return new EventPolicy(settings.gracePreempt(), settings.grace(), settings.graceCheckpoint());
  }

  private Agent.Options options() {
    return new Agent.Options(
        settings.selection(),
        policy(),
        new ReleaseOptions(settings.abandonUnwritten(), settings.reportDirectory().isPresent()),
        settings.maxUnwritten(),
        settings.dryRun());
  }

  /** The settings travel in the environment: anybody can read a command line. */
  private HookKeeper hookKeeper(Jetpack found) {
    return new HookKeeper(
        found.home(),
        launcher(),
        Map.of(
            "JAVA_HOME",
            System.getProperty("java.home"),
            Subprocess.SETTINGS_VARIABLE,
            SettingsJson.render(settings.given())),
        node::isMonitored,
        log);
  }
}
