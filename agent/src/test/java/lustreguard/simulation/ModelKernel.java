package lustreguard.simulation;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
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
import lustreguard.linux.RelatedProcess;
import lustreguard.linux.Signal;
import lustreguard.linux.SignalTarget;
import lustreguard.linux.Superblocks;
import lustreguard.linux.Unmount;
import lustreguard.lustre.Client;
import lustreguard.lustre.Parameter;
import lustreguard.lustre.Target;
import lustreguard.lustre.WriteStats;
import lustreguard.node.ClosedFiles;
import lustreguard.node.Holder;
import lustreguard.node.Holders;
import lustreguard.node.Kernel;
import lustreguard.node.NamespaceProcess;
import lustreguard.node.Role;
import lustreguard.node.Writers;

/** Shows the {@link World} as the real edge shows a node, and carries out the agent's actions. */
final class ModelKernel implements Kernel {
  private final World world;
  private final Trouble trouble;
  private final Set<String> refusals = new HashSet<>();
  private final Promises promises;
  private final ModelSysfs sysfs;
  Set<Pause> paused = Set.of();
  Runnable onPauses = () -> {};
  Consumer<ModelJob> onFirstSignal = job -> {};

  ModelKernel(World world, Trouble trouble, Promises promises) {
    this.world = world;
    this.trouble = trouble;
    this.promises = promises;
    sysfs = new ModelSysfs(world, trouble, promises.flush);
  }

  @Override
  public MountTable ownMounts() throws IOException {
    trouble.strike("read the mounts");
    return table(world.host);
  }

  private MountTable table(ModelNamespace namespace) {
    List<Mount> lines = new ArrayList<>();
    for (ModelMount mount : world.mounts) {
      if (mount.attached && mount.namespace == namespace) {
        lines.add(mount.line());
      }
    }
    return new MountTable(namespace.identity, lines);
  }

  @Override
  public OtherNamespaces otherMounts(MountTable own, Predicate<Mount> wanted) {
    List<MountTable> tables = new ArrayList<>();
    List<String> unread = new ArrayList<>();
    BitSet listed = new BitSet();
    for (ModelNamespace namespace : world.namespaces) {
      if (namespace == world.host || namespace.ended) {
        continue;
      }
      if (trouble.strikes("read a namespace")) {
        unread.add(namespace.identity.name());
      } else {
        tables.add(table(namespace));
        tables.get(tables.size() - 1).mounts().forEach(mount -> listed.set(mount.id()));
      }
    }
    return new OtherNamespaces(tables, listed::get, unread);
  }

  @Override
  public String resolve(MountTable own, String path) {
    return path;
  }

  @Override
  public boolean isVacant(MountTable own, String path) {
    Superblock on = world.lookUp(world.host, path).superblock;
    return !on.dead
        && world.mounts.stream()
            .flatMap(mount -> mount.layers.stream())
            .noneMatch(layer -> layer.superblock == on);
  }

  @Override
  public List<LoopDevice> loops() {
    return List.of();
  }

  @Override
  public Holders holders(String search, HolderCriteria criteria, boolean marksSlurmJobs)
      throws IOException {
    trouble.strike("search for holders");
    List<Holder> found = new ArrayList<>();
    Set<Integer> held = new HashSet<>();
    Set<Integer> unread = new HashSet<>();
    for (ModelProcess process : world.processes) {
      if (process.liveness != Liveness.GONE && world.loop.now().isBefore(process.unreadableUntil)) {
        unread.add(process.id.pid());
      } else if (process.holds != null && !process.hidden && matches(process.holds, criteria)) {
        Role role =
            process.role == Role.SCHEDULED_JOB && !marksSlurmJobs ? Role.ORDINARY : process.role;
        found.add(new Holder(process.info(), "user", "open file", role));
        held.add(process.holds.id);
        process.firstFoundAt = requireNonNullElse(process.firstFoundAt, world.loop.now());
      }
    }
    return new Holders(
        found,
        held,
        unread,
        !unread.isEmpty(),
        pid -> world.processes.get(pid - 100).liveness != Liveness.GONE);
  }

  /** As the search of /proc judges a descriptor. A file in an overlay has a device of its own. */
  private static boolean matches(ModelMount mount, HolderCriteria criteria) {
    Mount listed = criteria.mounts().get(mount.id);
    if (listed == null && criteria.listed().test(mount.id)) {
      return false;
    }
    Device device = mount.superblock.device;
    boolean isWanted =
        criteria.devices().contains(device)
            || (mount.superblock.isLustre()
                && criteria.unseenLustre().filter(others -> !others.contains(device)).isPresent());
    boolean isSame =
        listed != null
            && device.equals(listed.device())
            && mount.superblock.source.equals(listed.source());
    boolean mayBeTheSame = !mount.layers.isEmpty() || criteria.sharedDevices().contains(device);
    return isSame
        || (isWanted && mount.layers.isEmpty())
        || (!mount.attached && mayBeTheSame && criteria.detachedIds().contains(mount.id));
  }

  @Override
  public List<NamespaceProcess> residents() throws IOException {
    trouble.strike("list the processes");
    return world.processes.stream()
        .filter(process -> process.liveness != Liveness.GONE)
        .map(
            process ->
                new NamespaceProcess(
                    process.info(),
                    "user",
                    process.namespace.identity.name(),
                    process.isSweepable()))
        .toList();
  }

  private ModelProcess process(ProcessId id) {
    return world.processes.get(id.pid() - 100);
  }

  @Override
  public Liveness liveness(ProcessId id) {
    return process(id).liveness;
  }

  @Override
  public Map<ProcessId, SignalTarget> signalTargets(Collection<ProcessId> ids, int signal) {
    trouble.hang("read the signal masks");
    Map<ProcessId, SignalTarget> targets = new HashMap<>();
    for (ProcessId id : ids) {
      ModelProcess process = process(id);
      Disposition shown =
          signal != Signal.SIGTERM.number
              ? process.job.onWarning
              : process.askedAt == null
                  ? process.disposition
                  : requireNonNullElse(process.dispositionInHandler, process.disposition);
      targets.put(
          id,
          process.liveness == Liveness.RUNNING
              ? new SignalTarget(shown, process.session(), process.parentPid(), process.kind, false)
              : SignalTarget.ENDED);
    }
    return targets;
  }

  @Override
  public Map<ProcessId, Pipes> pipes(Collection<ProcessId> ids) {
    return Map.of();
  }

  @Override
  public boolean hasCrashed(ProcessId id) {
    return false;
  }

  @Override
  public Map<Pause, String> pauseOnly(Set<Pause> wanted) {
    trouble.hang("pause");
    Map<Pause, String> refused = new HashMap<>();
    for (Pause pause : wanted) {
      if (!paused.contains(pause) && refuses("a pause", pause.process())) {
        refused.put(pause, "Operation not permitted");
      }
    }
    keepPaused(wanted.stream().filter(pause -> !refused.containsKey(pause)).collect(toSet()));
    return refused;
  }

  /** Once for every fifth process, in a run that has had a fault already. It draws nothing. */
  private boolean refuses(String what, ProcessId id) {
    return trouble.hasStruck() && id.pid() % 5 == 0 && refusals.add(what + id);
  }

  /** The kernel lifts every pause when the agent dies. */
  void keepPaused(Set<Pause> wanted) {
    if (!wanted.equals(paused)) {
      world.history.note(
          () ->
              "paused: "
                  + wanted.stream()
                      .map(it -> it.process().pid() + " " + it.threads())
                      .sorted()
                      .toList());
    }
    paused = Set.copyOf(wanted);
    onPauses.run();
  }

  @Override
  public Set<ProcessId> warn(List<ProcessId> ids, int signal) {
    trouble.hang("warn the jobs");
    for (ProcessId id : ids) {
      ModelJob job = process(id).job;
      world.history.note(() -> "job " + job.id + " is warned");
      promises.jobs.beforeWarning(job);
      job.warnedAt = world.loop.now();
      if (job.onWarning == Disposition.HANDLED) {
        onFirstSignal.accept(job);
      }
      if (job.afterWarning != null) {
        world.loop.after(job.afterWarning, () -> world.exit(job.script));
      }
    }
    return Set.copyOf(ids);
  }

  @Override
  public List<RelatedProcess> relatives(Set<ProcessId> ids, Set<Integer> sessions)
      throws IOException {
    trouble.strike("read the process tree");
    return world.processes.stream()
        .filter(process -> process.liveness == Liveness.RUNNING)
        .map(
            it ->
                new RelatedProcess(
                    it.id,
                    it.parentPid(),
                    it.session(),
                    false,
                    it.written(world.loop.now()),
                    false))
        .toList();
  }

  @Override
  public Map<ProcessId, Boolean> signal(List<ProcessId> ids, Signal signal) {
    if (signal == Signal.SIGKILL) {
      trouble.hang("send SIGKILL");
    }
    Map<ProcessId, Boolean> delivered = new HashMap<>();
    for (ProcessId id : ids) {
      ModelProcess process = process(id);
      if (refuses(signal.name(), id)) {
        process.missedItsSigterm |= signal == Signal.SIGTERM;
        continue;
      }
      delivered.put(id, process.liveness != Liveness.GONE);
      if (process.liveness != Liveness.GONE) {
        world.history.note(() -> signal + " reaches pid " + id.pid());
        promises.beforeSignal(process, signal);
        process.signals.add(signal);
        if (signal == Signal.SIGKILL) {
          process.wasKilled |= process.liveness == Liveness.RUNNING;
          world.exit(process);
        } else {
          terminate(process);
          if (process.job != null && process.isSaving()) {
            onFirstSignal.accept(process.job);
          }
        }
      }
    }
    return delivered;
  }

  void terminate(ModelProcess process) {
    world.catchUp();
    process.askedAt = world.loop.now();
    process.onSigterm.run();
    promises.saving.afterSigterm(process);
    if (process.checkpoint != null) {
      world.loop.after(
          process.checkpoint,
          process.letsGo ? () -> world.letGo(process) : () -> world.exit(process));
    }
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
  public List<String> abortFuseBlocking(List<ProcessId> stuck) throws IOException {
    trouble.strike("abort FUSE");
    List<ModelProcess> freed =
        stuck.stream().map(this::process).filter(process -> process.stuckOnFuse).toList();
    for (ModelProcess process : freed) {
      process.stuckOnFuse = false;
      world.finishExiting(process);
    }
    return freed.isEmpty() ? List.of() : List.of("/home/sshfs");
  }

  @Override
  public Unmount.Result unmount(Unmount plan) throws IOException {
    trouble.fail("unmount");
    ModelNamespace namespace =
        world.namespaces.stream()
            .filter(other -> other.identity.equals(plan.namespace()))
            .findFirst()
            .orElseThrow();
    List<ModelMount> covers = new ArrayList<>();
    List<ModelMount> beneath = new ArrayList<>();
    try {
      for (Unmount.Cover cover : plan.covers()) {
        ModelMount found = reach(namespace, cover.mount());
        if (cover.putBack()) {
          found.attached = false;
          covers.add(0, found);
        } else {
          promises.beforeUnmount(found, false);
          setAside(namespace, plan, beneath);
          world.detach(found);
        }
      }
      ModelMount target = reach(namespace, plan.mount());
      setAside(namespace, plan, beneath);
      world.history.note(() -> "unmount " + target.point + " in " + namespace.identity.name());
      promises.beforeUnmount(target, plan.putBack());
      replace(target, plan, beneath);
      return new Unmount.Result(true, plan.seal().isPresent(), List.of());
    } catch (NoSuchFileException e) {
      return Unmount.Result.NOT_THERE;
    } finally {
      putBack(covers);
      world.settle();
      world.onHostChange.run();
    }
  }

  private void setAside(ModelNamespace namespace, Unmount plan, List<ModelMount> beneath) {
    List<ModelMount> found =
        plan.beneath().stream().flatMap(child -> reachIfThere(namespace, child).stream()).toList();
    found.forEach(child -> child.parent = null);
    beneath.addAll(found);
  }

  private void replace(ModelMount target, Unmount plan, List<ModelMount> beneath) {
    if (plan.putBack()) {
      world.childrenOf(target).forEach(world::detach);
    } else {
      world.detach(target);
    }
    if (plan.seal().isPresent()) {
      ModelMount seal =
          world.mount(world.superblock("tmpfs", plan.seal().get()), target.namespace, target.point);
      beneath.forEach(child -> child.parent = seal);
    }
  }

  private void putBack(List<ModelMount> covers) {
    for (ModelMount cover : covers) {
      cover.parent = world.lookUp(cover.namespace, cover.point);
      cover.attached = true;
    }
  }

  private ModelMount reach(ModelNamespace namespace, Mount mount) throws IOException {
    ModelMount found =
        reachIfThere(namespace, mount).orElseThrow(() -> new NoSuchFileException(mount.point()));
    if (found.locked) {
      throw new IOException("umount: Invalid argument");
    }
    return found;
  }

  private Optional<ModelMount> reachIfThere(ModelNamespace namespace, Mount mount) {
    return namespace.ended
        ? Optional.empty()
        : Optional.of(walk(namespace, mount.point()))
            .filter(
                found -> found.id == mount.id() && found.superblock.device.equals(mount.device()));
  }

  /** A name is looked up in each mount on the way, so a dead one among them blocks. */
  private ModelMount walk(ModelNamespace namespace, String path) {
    ModelMount found = world.lookUp(namespace, path);
    for (ModelMount on = found; on != null; on = on.parent) {
      if (on.superblock.dead && !on.point.equals(path)) {
        throw VirtualLoop.Blocked.forEver();
      }
    }
    return found;
  }

  @Override
  public boolean isTearingDown(Device device) {
    return false;
  }

  @Override
  public void detach(LoopDevice loop) {
    throw new AssertionError("the model has no loop devices");
  }

  @Override
  public boolean seal(Mount below, String point, String source) {
    ModelMount on = walk(world.host, point);
    if (on.id != below.id() || !on.superblock.device.equals(below.device())) {
      return false;
    }
    promises.beforeSeal(on, point);
    world.mount(world.superblock("tmpfs", source), world.host, point);
    return true;
  }

  @Override
  public int watch(Namespace namespace, Mount mount) {
    return trouble.strikes("set a watch")
        ? Superblocks.UNWATCHED
        : world.superblocks.indexOf(
            world.mounts.stream()
                .filter(other -> other.id == mount.id())
                .findFirst()
                .orElseThrow()
                .superblock);
  }

  @Override
  public boolean hasEnded(int watch, Device device) {
    return watch == Superblocks.UNWATCHED
        ? world.superblocks.stream()
            .noneMatch(superblock -> !superblock.ended && superblock.device.equals(device))
        : world.superblocks.get(watch).ended;
  }

  @Override
  public List<Client> lustreClients() throws IOException {
    trouble.strike("list Lustre's clients");
    List<Client> clients = new ArrayList<>();
    for (Superblock superblock : world.superblocks) {
      if (superblock.isLustre() && !superblock.ended) {
        clients.add(
            new Client(
                "lustrefs",
                superblock.instance,
                superblock.tearingDown,
                superblock.client.targets()));
      }
    }
    return clients;
  }

  @Override
  public Target lustreTarget(String name) {
    return sysfs.target(name);
  }

  @Override
  public Optional<WriteStats> lustreWrites(String target) {
    return sysfs.writes(target);
  }

  @Override
  public boolean isLustreGone(String name) {
    return sysfs.isGone(name);
  }

  @Override
  public Optional<String> lustreInstanceOf(Namespace namespace, Mount mount) {
    return world.mounts.stream()
        .filter(other -> other.id == mount.id())
        .findFirst()
        .map(found -> found.superblock.instance);
  }

  @Override
  public void dropLocks(String target) throws IOException {
    sysfs.dropLocks(target);
  }

  @Override
  public void trimCache(String target, long mebibytes) {
    throw new AssertionError("the model has no clean cache");
  }

  @Override
  public Optional<String> read(String target, Parameter parameter) {
    return sysfs.read(target, parameter);
  }

  @Override
  public void write(String target, Parameter parameter, String value) throws IOException {
    sysfs.write(target, parameter, value);
  }

  @Override
  public boolean sync(Namespace namespace, Mount mount) throws IOException {
    Optional<ModelMount> found =
        world.mounts.stream()
            .filter(other -> other.attached && other.line().equals(mount))
            .filter(other -> world.lookUp(other.namespace, other.point) == other)
            .findFirst();
    if (found.isPresent()) {
      promises.flush.beforeSync(found.get().superblock);
      trouble.fail("sync");
      ModelClient client = found.get().superblock.client;
      client.writeOut("sync", client.osts);
    }
    return found.isPresent();
  }

  @Override
  public void writeOpenFiles(Device device, BooleanSupplier goOn) throws IOException {
    trouble.strike("start writing");
  }

  @Override
  public Writers writers(Set<Device> devices) throws IOException {
    trouble.strike("list the open files");
    return Writers.NONE;
  }

  @Override
  public void watchWrites(List<Mount> mounts, BooleanSupplier mayForget) {}

  @Override
  public List<ClosedFiles> closedFiles() throws IOException {
    trouble.strike("list the closed files");
    return world.superblocks.stream()
        .filter(superblock -> superblock.isLustre() && superblock.guarded)
        .map(lustre -> lustre.client.closedFiles())
        .toList();
  }

  @Override
  public boolean hasJobs() {
    return world.processes.stream()
        .anyMatch(job -> job.role == Role.SCHEDULED_JOB && job.liveness != Liveness.GONE);
  }
}
