package lustreguard.node;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import lustreguard.linux.Device;
import lustreguard.linux.Disposition;
import lustreguard.linux.HolderCriteria;
import lustreguard.linux.Liveness;
import lustreguard.linux.LoopDevice;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.linux.Namespace;
import lustreguard.linux.OtherNamespaces;
import lustreguard.linux.Pause;
import lustreguard.linux.Pipes;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProgramKind;
import lustreguard.linux.RelatedProcess;
import lustreguard.linux.Signal;
import lustreguard.linux.SignalTarget;
import lustreguard.linux.Unmount;
import lustreguard.lustre.Client;
import lustreguard.lustre.Parameter;
import lustreguard.lustre.Target;
import lustreguard.lustre.WriteStats;

/** Sees the real node and changes nothing. It then shows the node as if each step had worked. */
public final class DryRunKernel implements Kernel {
  private final Kernel real;
  private final List<Holder> imaginaryHolders;
  private final UnaryOperator<Client> shown;
  private final Set<ProcessId> signalled = ConcurrentHashMap.newKeySet();
  private final Map<Integer, Mount> detached = new ConcurrentHashMap<>();
  private final Set<String> detachedLoops = ConcurrentHashMap.newKeySet();

  public DryRunKernel(Kernel real) {
    this(real, List.of(), UnaryOperator.identity());
  }

  private DryRunKernel(Kernel real, List<Holder> imaginaryHolders, UnaryOperator<Client> shown) {
    this.real = real;
    this.imaginaryHolders = imaginaryHolders;
    this.shown = shown;
  }

  /**
   * Has holders even on an idle node, and few targets even on a large file system. More targets
   * would run no other code, and would leave the heap larger for good.
   */
  public static DryRunKernel forWarmUp(Kernel real, List<Holder> imaginaryHolders) {
    return new DryRunKernel(real, imaginaryHolders, Client::sample);
  }

  @Override
  public MountTable ownMounts() throws IOException {
    return withoutDetached(real.ownMounts());
  }

  @Override
  public OtherNamespaces otherMounts(MountTable own, Predicate<Mount> wanted) throws IOException {
    OtherNamespaces others = real.otherMounts(own, wanted);
    return new OtherNamespaces(
        others.tables().stream().map(this::withoutDetached).toList(),
        others.listed(),
        others.unread());
  }

  private MountTable withoutDetached(MountTable table) {
    return detached.isEmpty()
        ? table
        : new MountTable(
            table.namespace(),
            table.mounts().stream()
                .filter(
                    mount ->
                        !isDetached(mount)
                            && table.ancestorsOf(mount).stream().noneMatch(this::isDetached))
                .toList());
  }

  private boolean isDetached(Mount mount) {
    return detached.containsKey(mount.id());
  }

  @Override
  public String resolve(MountTable own, String path) {
    // The pretended table would take a path on the file system for one on the local disk.
    try {
      return real.resolve(detached.isEmpty() ? own : real.ownMounts(), path);
    } catch (IOException e) {
      return path;
    }
  }

  @Override
  public boolean isVacant(MountTable own, String path) {
    return detached.isEmpty() && real.isVacant(own, path);
  }

  @Override
  public List<LoopDevice> loops() {
    return real.loops().stream().filter(loop -> !detachedLoops.contains(loop.name())).toList();
  }

  @Override
  public Holders holders(String search, HolderCriteria criteria, boolean marksSlurmJobs)
      throws IOException {
    Holders holders = real.holders("dry run " + search, criteria, marksSlurmJobs);
    return new Holders(
        Stream.concat(holders.found().stream(), imaginaryHolders.stream())
            .filter(holder -> !signalled.contains(holder.id()))
            .toList(),
        holders.heldMountIds(),
        holders.unread(),
        holders.stillReading(),
        holders.mayBeAlive());
  }

  @Override
  public List<NamespaceProcess> residents() throws IOException {
    return real.residents();
  }

  @Override
  public Liveness liveness(ProcessId process) {
    Liveness liveness = real.liveness(process);
    return signalled.contains(process) ? Liveness.GONE : liveness;
  }

  @Override
  public Map<ProcessId, SignalTarget> signalTargets(Collection<ProcessId> processes, int signal) {
    Map<ProcessId, SignalTarget> targets = new HashMap<>(real.signalTargets(processes, signal));
    // One that seemed to have ended would get no signal, and be waited for until its grace was
    // over.
    SignalTarget mortal = new SignalTarget(Disposition.DEFAULT, 0, 1, ProgramKind.OTHER, false);
    imaginaryHolders.forEach(holder -> targets.replace(holder.id(), mortal));
    return targets;
  }

  @Override
  public Map<ProcessId, Pipes> pipes(Collection<ProcessId> processes) {
    return real.pipes(processes);
  }

  @Override
  public boolean hasCrashed(ProcessId process) {
    return false;
  }

  @Override
  public Map<Pause, String> pauseOnly(Set<Pause> wanted) {
    return Map.of();
  }

  @Override
  public Set<ProcessId> warn(List<ProcessId> processes, int signal) {
    return Set.copyOf(processes);
  }

  @Override
  public List<RelatedProcess> relatives(Set<ProcessId> processes, Set<Integer> sessions)
      throws IOException {
    return real.relatives(processes, sessions).stream()
        .filter(it -> !signalled.contains(it.id()))
        .toList();
  }

  @Override
  public Map<ProcessId, Boolean> signal(List<ProcessId> processes, Signal signal) {
    signalled.addAll(processes);
    return processes.stream().collect(toMap(Function.identity(), process -> true));
  }

  @Override
  public List<Holder> tracersOf(List<ProcessId> stuck) {
    return List.of();
  }

  @Override
  public List<ProcessId> thaw(List<ProcessId> stuck) {
    return List.of();
  }

  @Override
  public List<String> abortFuseBlocking(List<ProcessId> stuck) {
    return List.of();
  }

  @Override
  public Unmount.Result unmount(Unmount plan) {
    detached.put(plan.mount().id(), plan.mount());
    return new Unmount.Result(true, plan.seal().isPresent(), List.of());
  }

  @Override
  public boolean isTearingDown(Device device) {
    return false;
  }

  @Override
  public void detach(LoopDevice loop) {
    detachedLoops.add(loop.name());
  }

  @Override
  public boolean seal(Mount below, String point, String source) {
    return false;
  }

  @Override
  public int watch(Namespace namespace, Mount mount) {
    return real.watch(namespace, mount);
  }

  @Override
  public boolean hasEnded(int watch, Device device) {
    return real.hasEnded(watch, device)
        || detached.values().stream().anyMatch(mount -> mount.device().equals(device));
  }

  @Override
  public List<Client> lustreClients() throws IOException {
    Set<String> gone =
        detached.values().stream()
            .flatMap(mount -> Client.nameIn(mount.source()).stream())
            .collect(toSet());
    return real.lustreClients().stream()
        .filter(client -> !gone.contains(client.fileSystemName()))
        .map(shown)
        .toList();
  }

  @Override
  public Optional<WriteStats> lustreWrites(String target) {
    return real.lustreWrites(target);
  }

  @Override
  public boolean isLustreGone(String name) {
    return real.isLustreGone(name);
  }

  @Override
  public Target lustreTarget(String name) {
    return real.lustreTarget(name);
  }

  @Override
  public Optional<String> lustreInstanceOf(Namespace namespace, Mount mount) {
    return real.lustreInstanceOf(namespace, mount);
  }

  @Override
  public void dropLocks(String target) {}

  @Override
  public void trimCache(String target, long mebibytes) {}

  @Override
  public Optional<String> read(String target, Parameter parameter) {
    return real.read(target, parameter);
  }

  @Override
  public void write(String target, Parameter parameter, String value) {}

  @Override
  public boolean sync(Namespace namespace, Mount mount) {
    return true;
  }

  @Override
  public void writeOpenFiles(Device device, BooleanSupplier goOn) {}

  @Override
  public Writers writers(Set<Device> devices) throws IOException {
    return real.writers(devices);
  }

  @Override
  public void watchWrites(List<Mount> mounts, BooleanSupplier mayForget) {}

  @Override
  public List<ClosedFiles> closedFiles() throws IOException {
    return real.closedFiles();
  }

  @Override
  public boolean hasJobs() throws IOException {
    return real.hasJobs();
  }
}
