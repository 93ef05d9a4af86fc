package lustreguard.daemon;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import lustreguard.cyclecloud.ClusterNode;
import lustreguard.cyclecloud.HookKeeper;
import lustreguard.inventory.Selection;
import lustreguard.journal.Log;
import lustreguard.linux.Systemd;
import lustreguard.publish.MetricsFile;
import lustreguard.publish.MetricsSnapshot;
import lustreguard.record.Version;
import lustreguard.scheduler.detection.Schedulers;
import lustreguard.shield.ShieldPolicy;
import lustreguard.state.Store;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import lustreguard.time.Wakeup;
import lustreguard.work.ThreadPools;
import lustreguard.work.Workers;

/** The agent as a service: starts its parts in order, then polls for ever. */
public record Daemon(
    RunningAgent agent,
    ClusterNode node,
    Schedulers schedulers,
    Store store,
    Optional<HookKeeper> hookKeeper,
    Optional<Heartbeat> heartbeat,
    AutomaticRestore restore,
    JitWarmUp warmUp,
    Systemd systemd,
    Options options,
    ThreadPools pools,
    Log log) {
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  /** The settings that only the service uses. */
  public record Options(
      String endpoint,
      Optional<String> vmName,
      Duration pollInterval,
      Path stateDirectory,
      Optional<Path> metricsFile,
      Selection selection,
      ShieldPolicy shield,
      boolean dryRun) {}

  public void run() {
    Clock clock = pools.clock();
    Instant startedAt = clock.wallTime();
    agent.startShield(options.shield(), options.pollInterval());
    Supplier<MetricsSnapshot> figures = () -> agent.figures(options, startedAt);
    if (!new ControlServer(agent, () -> figures.get().status(), pools, log)
        .start(options.stateDirectory())) {
      throw Failure.of(
          "another agent is running with the state directory " + options.stateDirectory());
    }
    agent.startTuning();
    if (!options.dryRun()) {
      agent.restoreWhenCancelled(restore);
    }
    log.info(
        "lustre-guard "
            + Version.current()
            + " is watching "
            + options.endpoint()
            + " every "
            + Text.duration(options.pollInterval())
            + (options.dryRun() ? "; this is a dry run, so the node is not protected" : ""));
    Workers.spawn(Workers.DECISIONS, agent::keepTime);
    NodeLookup lookup = new NodeLookup(agent, clock, log);
    lookup.learnName(options.vmName(), name -> heartbeat.ifPresent(found -> found.named(name)));
    boolean isMounted = !agent.readInventory(clock.after(PATIENCE)).isEmpty();
    heartbeat.ifPresent(found -> found.follow(isMounted, false));
    Wakeup guarding = new Wakeup();
    new MountFollower(agent, clock, log).start(guarding::signal, heartbeat);
    lookup.learnNode(node, clock.after(PATIENCE));
    heartbeat.ifPresent(Heartbeat::start);
    hookKeeper.ifPresent(keeper -> keeper.start(clock.after(PATIENCE)));
    options
        .metricsFile()
        .ifPresent(
            file ->
                MetricsFile.keep(file, options.selection(), figures, agent.changes(), clock, log));
    if (!options.dryRun()) {
      new ReopenAfterBoot(agent, schedulers, store, clock, log).start();
    }
    warmUp.start(guarding, agent::isReleasing);
    new MemoryTrimmer(agent).start();
    systemd.ready();
    agent.poller().run(options.pollInterval(), this::atEachPoll);
  }

  private void atEachPoll() {
    systemd.alive();
    agent.takeMissedTurn();
  }
}
