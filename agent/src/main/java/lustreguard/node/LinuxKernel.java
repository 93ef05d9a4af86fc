package lustreguard.node;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import lustreguard.linux.Detachment;
import lustreguard.linux.Device;
import lustreguard.linux.Freezer;
import lustreguard.linux.FuseConnections;
import lustreguard.linux.HolderCriteria;
import lustreguard.linux.HolderSearch;
import lustreguard.linux.Liveness;
import lustreguard.linux.LocalPaths;
import lustreguard.linux.LoopDevice;
import lustreguard.linux.LoopDevices;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.linux.Mounts;
import lustreguard.linux.Namespace;
import lustreguard.linux.Namespaces;
import lustreguard.linux.OtherNamespaces;
import lustreguard.linux.Pause;
import lustreguard.linux.Pipes;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.Processes;
import lustreguard.linux.PtracePauses;
import lustreguard.linux.RelatedProcess;
import lustreguard.linux.RelatedProcesses;
import lustreguard.linux.Signal;
import lustreguard.linux.SignalTarget;
import lustreguard.linux.Superblocks;
import lustreguard.linux.Tracers;
import lustreguard.linux.Unmount;
import lustreguard.linux.Writeback;
import lustreguard.linux.WrittenFiles;
import lustreguard.lustre.Client;
import lustreguard.lustre.LustreFiles;
import lustreguard.lustre.Parameter;
import lustreguard.lustre.Target;
import lustreguard.lustre.WriteStats;
import lustreguard.work.FanOut;
import lustreguard.work.ThreadPools;

/** The real node. */
public final class LinuxKernel implements Kernel {
  private static final Duration PATIENCE = Duration.ofSeconds(1);
  // A signal waits for this reading.
  private static final Duration TARGET_PATIENCE = Duration.ofMillis(200);

  private final ThreadPools pools;
  private final LustreFiles lustre;
  private final Roles roles;
  private final Namespaces namespaces;
  private final LoopDevices loops;
  private final Superblocks superblocks;
  private final Map<String, HolderSearch> searches = new ConcurrentHashMap<>();
  private final Map<Signal, FanOut<ProcessId, Boolean>> signals = new EnumMap<>(Signal.class);
  private final FanOut<Integer, Optional<String>> instances;
  private final RelatedProcesses relatives;
  private final FanOut<ProcessId, List<ProcessInfo>> tracers;
  private final FanOut<ProcessId, Boolean> thaws;
  private final Map<Integer, FanOut<ProcessId, SignalTarget>> targets = new ConcurrentHashMap<>();
  private final WriteWatches writes;
  private final FanOut<ProcessId, Pipes> pipes;
  private final PtracePauses pauses;
  // The agent's own references, the last of which runs the teardown.
  private final Map<Object, Device> teardowns = new ConcurrentHashMap<>();

  public LinuxKernel(ThreadPools pools, LustreFiles lustre, Roles roles) {
    this.pools = pools;
    this.lustre = lustre;
    this.roles = roles;
    namespaces = new Namespaces(pools);
    loops = new LoopDevices(pools);
    relatives = new RelatedProcesses(pools);
    tracers = new FanOut<>(pools.clock(), pools.release(), TARGET_PATIENCE);
    thaws = new FanOut<>(pools.clock(), pools.release(), TARGET_PATIENCE);
    pipes = new FanOut<>(pools.clock(), pools.release(), TARGET_PATIENCE);
    pauses = new PtracePauses(pools.clock());
    superblocks = new Superblocks(pools);
    writes = new WriteWatches(pools, lustre, roles);
    instances = new FanOut<>(pools.clock(), pools.side(), PATIENCE);
    for (Signal signal : Signal.values()) {
      signals.put(signal, new FanOut<>(pools.clock(), pools.release(), PATIENCE));
    }
  }

  @Override
  public MountTable ownMounts() throws IOException {
    return MountTable.own();
  }

  @Override
  public OtherNamespaces otherMounts(MountTable own, Predicate<Mount> wanted) throws IOException {
    return namespaces.read(own, wanted);
  }

  @Override
  public String resolve(MountTable own, String path) {
    return LocalPaths.resolve(own, path);
  }

  @Override
  public boolean isVacant(MountTable own, String path) {
    return LocalPaths.isVacant(own, path);
  }

  @Override
  public List<LoopDevice> loops() {
    return loops.list();
  }

  @Override
  public Holders holders(String search, HolderCriteria criteria, boolean marksSlurmJobs)
      throws IOException {
    HolderSearch.Result found =
        searches
            .computeIfAbsent(search, unused -> new HolderSearch(pools, namespaces))
            .run(criteria);
    return new Holders(
        roles.classify(found.holds(), marksSlurmJobs),
        found.heldMountIds(),
        found.unread(),
        found.stillReading(),
        found.mayBeAlive());
  }

  @Override
  public List<NamespaceProcess> residents() throws IOException {
    return roles.residents();
  }

  @Override
  public Liveness liveness(ProcessId process) {
    return Processes.liveness(process);
  }

  @Override
  public Map<ProcessId, SignalTarget> signalTargets(Collection<ProcessId> processes, int signal) {
    return targets
        .computeIfAbsent(
            signal, unused -> new FanOut<>(pools.clock(), pools.release(), TARGET_PATIENCE))
        .ask(processes, process -> SignalTarget.read(process, signal));
  }

  @Override
  public Map<ProcessId, Pipes> pipes(Collection<ProcessId> processes) {
    return pipes.ask(processes, process -> Pipes.of(process.pid()));
  }

  @Override
  public boolean hasCrashed(ProcessId process) {
    return Processes.hasCrashed(process);
  }

  @Override
  public Map<Pause, String> pauseOnly(Set<Pause> wanted) {
    return pauses.keepOnly(wanted);
  }

  @Override
  public Set<ProcessId> warn(List<ProcessId> processes, int signal) {
    Map<ProcessId, Boolean> reached =
        new FanOut<ProcessId, Boolean>(pools.clock(), pools.release(), PATIENCE)
            .ask(processes, process -> Processes.signal(process, signal));
    reached.values().removeIf(isReached -> !isReached);
    return reached.keySet();
  }

  @Override
  public List<RelatedProcess> relatives(Set<ProcessId> processes, Set<Integer> sessions)
      throws IOException {
    return relatives.of(processes, sessions);
  }

  @Override
  public Map<ProcessId, Boolean> signal(List<ProcessId> processes, Signal signal) {
    return requireNonNull(signals.get(signal))
        .ask(processes, process -> Processes.signal(process, signal));
  }

  @Override
  public List<Holder> tracersOf(List<ProcessId> stuck) {
    Map<ProcessInfo, ProcessId> tracees = new LinkedHashMap<>();
    tracers
        .ask(stuck, Tracers::holdingBack)
        .forEach((tracee, found) -> found.forEach(tracer -> tracees.putIfAbsent(tracer, tracee)));
    return roles.asTracers(tracees);
  }

  @Override
  public List<ProcessId> thaw(List<ProcessId> stuck) throws IOException {
    Freezer freezer = new Freezer(MountTable.own());
    Map<ProcessId, Boolean> wasFrozen = thaws.ask(stuck, freezer::thaw);
    return stuck.stream().filter(process -> wasFrozen.getOrDefault(process, false)).toList();
  }

  @Override
  public List<String> abortFuseBlocking(List<ProcessId> stuck) throws IOException {
    return FuseConnections.abortThoseBlocking(stuck, pools.clock());
  }

  @Override
  public Unmount.Result unmount(Unmount plan) throws IOException {
    Detachment detachment = new Detachment(plan);
    try {
      return detachment.run();
    } finally {
      teardowns.put(detachment, plan.mount().device());
      pools
          .release()
          .execute(
              () -> {
                detachment.letGo();
                teardowns.remove(detachment);
              });
    }
  }

  @Override
  public boolean isTearingDown(Device device) {
    return teardowns.containsValue(device) || writes.holdsReferenceTo(device);
  }

  @Override
  public void detach(LoopDevice loop) throws IOException {
    LoopDevices.detach(loop);
  }

  @Override
  public boolean seal(Mount below, String point, String source) throws IOException {
    return Mounts.sealOn(below, point, source);
  }

  @Override
  public int watch(Namespace namespace, Mount mount) {
    return superblocks.watch(namespace, mount);
  }

  @Override
  public boolean hasEnded(int watch, Device device) {
    return superblocks.hasEnded(watch, device);
  }

  @Override
  public List<Client> lustreClients() throws IOException {
    return lustre.clients();
  }

  @Override
  public Optional<WriteStats> lustreWrites(String target) {
    return lustre.writes(target);
  }

  @Override
  public boolean isLustreGone(String name) {
    return lustre.isGone(name);
  }

  @Override
  public Target lustreTarget(String name) {
    return lustre.target(name);
  }

  @Override
  public Optional<String> lustreInstanceOf(Namespace namespace, Mount mount) {
    return instances
        .ask(mount.id(), unused -> LustreFiles.instanceOf(namespace, mount))
        .flatMap(Function.identity());
  }

  @Override
  public void dropLocks(String target) throws IOException {
    lustre.dropLocks(target);
  }

  @Override
  public void trimCache(String target, long mebibytes) throws IOException {
    lustre.write(target, Parameter.CACHED_MB, Long.toString(mebibytes));
  }

  @Override
  public Optional<String> read(String target, Parameter parameter) {
    return lustre.read(target, parameter);
  }

  @Override
  public void write(String target, Parameter parameter, String value) throws IOException {
    lustre.write(target, parameter, value);
  }

  @Override
  public boolean sync(Namespace namespace, Mount mount) throws IOException {
    Object reference = new Object();
    teardowns.put(reference, mount.device());
    try {
      return writes.sync(namespace, mount);
    } finally {
      teardowns.remove(reference);
    }
  }

  @Override
  public void writeOpenFiles(Device device, BooleanSupplier goOn) throws IOException {
    List<WrittenFiles.File> files = writes.openFiles(device);
    teardowns.put(goOn, device);
    try {
      Writeback.keepQueueing(files, goOn, pools.clock());
    } finally {
      teardowns.remove(goOn);
    }
  }

  @Override
  public Writers writers(Set<Device> devices) throws IOException {
    return writes.writers(devices);
  }

  @Override
  public void watchWrites(List<Mount> mounts, BooleanSupplier mayForget) throws IOException {
    writes.watchOnly(mounts, mayForget);
  }

  @Override
  public List<ClosedFiles> closedFiles() {
    return writes.closedFiles();
  }

  @Override
  public boolean hasJobs() throws IOException {
    return JobPresence.isAnyRunning();
  }
}
