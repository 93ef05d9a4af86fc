package lustreguard.node;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import lustreguard.linux.Device;
import lustreguard.linux.FuseConnections;
import lustreguard.linux.HolderCriteria;
import lustreguard.linux.Liveness;
import lustreguard.linux.LocalPaths;
import lustreguard.linux.LoopDevice;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.linux.Namespace;
import lustreguard.linux.OtherNamespaces;
import lustreguard.linux.Pause;
import lustreguard.linux.Pipes;
import lustreguard.linux.ProcessId;
import lustreguard.linux.Processes;
import lustreguard.linux.PtracePauses;
import lustreguard.linux.RelatedProcess;
import lustreguard.linux.RelatedProcesses;
import lustreguard.linux.Signal;
import lustreguard.linux.SignalTarget;
import lustreguard.linux.Unmount;
import lustreguard.linux.Writeback;
import lustreguard.lustre.Client;
import lustreguard.lustre.Parameter;
import lustreguard.lustre.Target;
import lustreguard.lustre.WriteStats;

/** All that the agent sees of the node and does to it. Any call may block for ever. */
public interface Kernel {
  MountTable ownMounts() throws IOException;

  /** Each table has at least the wanted mounts, and what can rest on or hide a file system. */
  OtherNamespaces otherMounts(MountTable own, Predicate<Mount> wanted) throws IOException;

  /** See {@link LocalPaths#resolve}. */
  String resolve(MountTable own, String path);

  /** See {@link LocalPaths#isVacant}. */
  boolean isVacant(MountTable own, String path);

  List<LoopDevice> loops();

  /**
   * Searches every process.
   *
   * @param search names a series of searches, so that a slow answer can serve the next
   * @param marksSlurmJobs whether Slurm's jobs must be told from the other holders
   */
  Holders holders(String search, HolderCriteria criteria, boolean marksSlurmJobs)
      throws IOException;

  /** Every process that could be read. */
  List<NamespaceProcess> residents() throws IOException;

  Liveness liveness(ProcessId process);

  /** What each would do with the signal of that number. One that cannot be read is absent. */
  Map<ProcessId, SignalTarget> signalTargets(Collection<ProcessId> processes, int signal);

  /** One that cannot be read is absent. */
  Map<ProcessId, Pipes> pipes(Collection<ProcessId> processes);

  /** See {@link Processes#hasCrashed}. */
  boolean hasCrashed(ProcessId process);

  /** See {@link PtracePauses#keepOnly}. */
  Map<Pause, String> pauseOnly(Set<Pause> wanted);

  /** Returns those that the signal of that number reached. */
  Set<ProcessId> warn(List<ProcessId> processes, int signal);

  /** See {@link RelatedProcesses#of}. */
  List<RelatedProcess> relatives(Set<ProcessId> processes, Set<Integer> sessions)
      throws IOException;

  /** What became of each: true if it got the signal, false if it had ended; absent if refused. */
  Map<ProcessId, Boolean> signal(List<ProcessId> processes, Signal signal);

  /** Those that keep these killed processes from exiting. */
  List<Holder> tracersOf(List<ProcessId> stuck) throws IOException;

  /** Returns those of these killed processes that were frozen, and now are not. */
  List<ProcessId> thaw(List<ProcessId> stuck) throws IOException;

  /** See {@link FuseConnections}. */
  List<String> abortFuseBlocking(List<ProcessId> stuck) throws IOException;

  /** Returns once the mount is detached. Its teardown, if it was the last, follows by itself. */
  Unmount.Result unmount(Unmount plan) throws IOException;

  /** Whether a teardown that followed one of the agent's unmounts has yet to end, or to begin. */
  boolean isTearingDown(Device device);

  void detach(LoopDevice loop) throws IOException;

  /** Returns false if the directory is no longer on that mount. */
  boolean seal(Mount below, String point, String source) throws IOException;

  /** Starts watching for the end of a file system other than Lustre. */
  int watch(Namespace namespace, Mount mount);

  /** False unless it is known. */
  boolean hasEnded(int watch, Device device);

  List<Client> lustreClients() throws IOException;

  Target lustreTarget(String name);

  /** Empty where Lustre's statistics cannot be read. */
  Optional<WriteStats> lustreWrites(String target);

  /** Whether a target or a client is known to have left the kernel. */
  boolean isLustreGone(String name);

  /** Which client the mount belongs to, if it can be found out. */
  Optional<String> lustreInstanceOf(Namespace namespace, Mount mount);

  void dropLocks(String target) throws IOException;

  /** Drops an OST's clean pages, the least used first, until so many MiB are left. */
  void trimCache(String target, long mebibytes) throws IOException;

  Optional<String> read(String target, Parameter parameter);

  void write(String target, Parameter parameter, String value) throws IOException;

  /** See {@link Writeback#sync}. Until it returns, {@link #isTearingDown} says true. */
  boolean sync(Namespace namespace, Mount mount) throws IOException;

  /** See {@link Writeback#keepQueueing}. Until it returns, {@link #isTearingDown} says true. */
  void writeOpenFiles(Device device, BooleanSupplier goOn) throws IOException;

  Writers writers(Set<Device> devices) throws IOException;

  /**
   * Watches these mounts, and no others, for the files that are written there.
   *
   * @param mayForget false while a target may be clean because its data was given up
   */
  void watchWrites(List<Mount> mounts, BooleanSupplier mayForget) throws IOException;

  /** What each watch knows now. */
  List<ClosedFiles> closedFiles() throws IOException;

  /** Whether any scheduler has a job on the node, going by its processes. */
  boolean hasJobs() throws IOException;
}
