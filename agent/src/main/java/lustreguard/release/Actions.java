package lustreguard.release;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import lustreguard.events.Event;
import lustreguard.flush.FlushActions;
import lustreguard.hooks.SiteHooks;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.FileSystemScanner;
import lustreguard.inventory.HolderScan;
import lustreguard.inventory.MountGraph;
import lustreguard.jobs.JobActions;
import lustreguard.jobs.JobOptions;
import lustreguard.journal.Log;
import lustreguard.linux.Device;
import lustreguard.linux.Liveness;
import lustreguard.linux.LoopDevice;
import lustreguard.linux.Mount;
import lustreguard.linux.ProcessId;
import lustreguard.linux.Signal;
import lustreguard.linux.Unmount;
import lustreguard.lustre.Client;
import lustreguard.lustre.Parameter;
import lustreguard.lustre.Target;
import lustreguard.node.ClosedFiles;
import lustreguard.node.DryRunKernel;
import lustreguard.node.Holder;
import lustreguard.node.Kernel;
import lustreguard.node.NamespaceProcess;
import lustreguard.node.Writers;
import lustreguard.pacing.Pacing;
import lustreguard.proof.Presence;
import lustreguard.state.Progress;
import lustreguard.state.Saver;
import lustreguard.state.Store;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import lustreguard.time.Deadline;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.tuning.Tuning;
import lustreguard.work.Call;
import lustreguard.work.Calls;

/**
 * Everything that a release can ask for. Each method only starts a call, whose result a later turn
 * observes, so the decisions never touch the node and never wait.
 *
 * @param clock for the journal's lines and the hooks' deadlines, which run between turns
 */
public record Actions(
    Calls calls,
    Kernel kernel,
    Store store,
    JobOptions jobs,
    SiteHooks hooks,
    Clock clock,
    boolean dryRun) {
  /** Whether this process may release now, and what the last one to do so left behind. */
  record Claim(boolean granted, Optional<Progress> saved) {}

  /** Actions that see the same node, and change nothing. Each dry run needs its own. */
  public Actions pretending() {
    return new Actions(
        calls, new DryRunKernel(kernel), Store.NONE, JobOptions.NONE, SiteHooks.NONE, clock, true);
  }

  Call<Claim> claim() {
    return calls.start(Calls.Lane.SIDE, () -> new Claim(store.tryLock(), Progress.load(store)));
  }

  void unlock() {
    calls.start(Calls.Lane.SIDE, done(store::unlock));
  }

  Saver saver(Function<Tick, Object> progress) {
    return new Saver(calls, store, Progress.FILE, progress);
  }

  /** Each line names the event, and the time that is left as it is written. */
  public Log logFor(Event cause, Supplier<Optional<Moment>> deadline, Log journal) {
    String label = (dryRun ? "dry run: " : "") + cause.label();
    return journal.prefixed(
        () ->
            label
                + deadline
                    .get()
                    .map(end -> " (" + Text.duration(clock.now().until(end)) + " left) ")
                    .orElse(" "));
  }

  JobActions forJobs() {
    return new JobActions(calls, kernel, jobs, clock);
  }

  /** The cut-off may draw nearer while they run. */
  Call<Boolean> runHooks(
      String phase, Map<String, String> environment, Supplier<Moment> cutOff, Log log) {
    return calls.start(
        Calls.Lane.SIDE,
        done(() -> hooks.run(phase, environment, () -> new Deadline(clock, cutOff.get()), log)));
  }

  Call<HolderScan> look(FileSystemScanner.Request request) {
    return calls.start(Calls.Lane.RELEASE, () -> FileSystemScanner.look(kernel, request));
  }

  Call<List<NamespaceProcess>> listResidents() {
    return calls.start(Calls.Lane.RELEASE, kernel::residents);
  }

  /** The processes from the first that has not got that far towards its end. */
  Call<List<ProcessId>> skipThoseAtLeast(Liveness stage, List<ProcessId> processes) {
    return calls.start(Calls.Lane.RELEASE, () -> fromFirstBelow(stage, processes));
  }

  private List<ProcessId> fromFirstBelow(Liveness stage, List<ProcessId> processes) {
    int first = 0;
    while (first < processes.size()
        && kernel.liveness(processes.get(first)).compareTo(stage) >= 0) {
      first++;
    }
    return List.copyOf(processes.subList(first, processes.size()));
  }

  Call<Map<ProcessId, Boolean>> signal(List<ProcessId> processes, Signal signal) {
    return calls.start(Calls.Lane.RELEASE, () -> kernel.signal(processes, signal));
  }

  Call<List<String>> abortFuseBlocking(List<ProcessId> stuck) {
    return calls.start(Calls.Lane.RELEASE, () -> kernel.abortFuseBlocking(stuck));
  }

  Call<List<ProcessId>> thaw(List<ProcessId> stuck) {
    return calls.start(Calls.Lane.RELEASE, () -> kernel.thaw(stuck));
  }

  Call<List<Holder>> findTracers(List<ProcessId> stuck) {
    return calls.start(Calls.Lane.RELEASE, () -> kernel.tracersOf(stuck));
  }

  Call<Unmount.Result> unmount(Unmount plan) {
    return calls.start(Calls.Lane.RELEASE, () -> kernel.unmount(plan));
  }

  Call<Boolean> detach(LoopDevice loop) {
    return calls.start(
        Calls.Lane.RELEASE,
        () -> {
          kernel.detach(loop);
          return true;
        });
  }

  Call<Boolean> seal(MountGraph.BarePoint bare, String source) {
    return calls.start(Calls.Lane.RELEASE, () -> kernel.seal(bare.below(), bare.point(), source));
  }

  Call<Presence> readPresence(FileSystem fileSystem) {
    return calls.start(
        Calls.Lane.RELEASE,
        () -> {
          boolean unmounting = fileSystem.devices().stream().anyMatch(kernel::isTearingDown);
          if (!fileSystem.isLustre()) {
            return new Presence(
                !FileSystemScanner.hasEnded(kernel, fileSystem), List.of(), unmounting);
          }
          List<Client> clients = fileSystem.clientsAmong(kernel.lustreClients());
          return new Presence(!clients.isEmpty() || fileSystem.unprovable(), clients, unmounting);
        });
  }

  Call<List<Target>> readTargets(List<String> names) {
    return calls.start(Calls.Lane.RELEASE, () -> names.stream().map(kernel::lustreTarget).toList());
  }

  /** The same targets, each with what it has to write now. */
  Call<List<Target>> readDirtyBytes(List<Target> known) {
    return calls.start(
        Calls.Lane.RELEASE,
        () ->
            known.stream()
                .map(one -> one.withDirtyBytes(kernel.read(one.name(), Parameter.UNWRITTEN_BYTES)))
                .toList());
  }

  Call<Writers> listWriters(Set<Device> devices) {
    return calls.start(Calls.Lane.SIDE, () -> kernel.writers(devices));
  }

  Call<Boolean> watchWrites(List<Mount> mounts, BooleanSupplier mayForget) {
    return calls.start(
        Calls.Lane.SIDE,
        () -> {
          kernel.watchWrites(mounts, mayForget);
          return true;
        });
  }

  Call<List<ClosedFiles>> listClosedFiles() {
    return calls.start(Calls.Lane.SIDE, kernel::closedFiles);
  }

  public FlushActions forFlush(Tuning tuning, Pacing pacing) {
    return new FlushActions(calls, kernel, tuning, pacing);
  }

  private static Callable<Boolean> done(Runnable action) {
    return Executors.callable(action, true);
  }
}
