package lustreguard.node;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.regex.Pattern;
import lustreguard.linux.Accounts;
import lustreguard.linux.HolderSearch;
import lustreguard.linux.Mount;
import lustreguard.linux.Namespaces;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.Processes;
import lustreguard.linux.Subprocess;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.work.FanOut;
import lustreguard.work.ThreadPools;
import lustreguard.work.Workers;

/** Tells which of the node's processes need special care. */
public final class Roles {
  private static final Set<String> JETPACK = Set.of("jetpack", "jetpackd");
  // From 26.05 a job's own directory is named by its SLUID, and no longer job_N.
  private static final Pattern SLURM_CGROUP = Pattern.compile("slurm[^\\n]*/(job_\\d+|step_\\w+)");
  private static final int DEEPEST_TREE = 1000;

  private final Accounts accounts;
  private final List<String> sparedUsers;
  private final Path jetpackHome;
  private final FanOut<Integer, Optional<ProcessInfo>> lookups;

  public Roles(ThreadPools pools, List<String> sparedUsers, Path jetpackHome) {
    this.sparedUsers = sparedUsers;
    this.jetpackHome = jetpackHome;
    accounts = new Accounts(pools);
    lookups = new FanOut<>(pools.clock(), pools.release(), Duration.ofMillis(200));
  }

  List<Holder> classify(List<HolderSearch.Hold> holds, boolean marksSlurmJobs) {
    if (holds.isEmpty()) {
      return List.of();
    }
    Map<Integer, ProcessInfo> family = new HashMap<>();
    for (HolderSearch.Hold hold : holds) {
      family.put(hold.process().pid(), hold.process());
    }
    LongFunction<String> names = accounts.namesOf(family.values());
    addAncestors(family);
    Set<Integer> launchers = new HashSet<>(ancestorsOf(Processes.OWN_PID, family));
    List<Holder> holders = new ArrayList<>();
    for (HolderSearch.Hold hold : holds) {
      ProcessInfo process = hold.process();
      // timeout and sudo pass a SIGTERM on, which would end the release that they started.
      Role role =
          launchers.contains(process.pid()) ? Role.DAEMON : roleOf(hold, family, marksSlurmJobs);
      holders.add(
          new Holder(
              process,
              names.apply(process.uid()),
              hold.how(),
              process.pid() == 1 ? Role.UNTOUCHABLE : role));
    }
    return holders;
  }

  LongFunction<String> namesOfUids(Collection<Long> uids) {
    return accounts.namesOfUids(uids);
  }

  /** Takes each tracer with a process that it keeps from exiting. */
  List<Holder> asTracers(Map<ProcessInfo, ProcessId> tracees) {
    LongFunction<String> names = accounts.namesOf(tracees.keySet());
    List<Holder> holders = new ArrayList<>();
    tracees.forEach(
        (tracer, tracee) ->
            holders.add(
                new Holder(
                    tracer,
                    names.apply(tracer.uid()),
                    "tracer of pid " + tracee.pid(),
                    Role.ORDINARY)));
    return holders;
  }

  /** A generation at a time, on workers: a process that is stuck in exec cannot be read. */
  private void addAncestors(Map<Integer, ProcessInfo> family) {
    Set<Integer> wanted = new HashSet<>(Set.of(Processes.OWN_PID));
    Collection<ProcessInfo> generation = List.copyOf(family.values());
    do {
      for (ProcessInfo process : generation) {
        wanted.add(process.parentPid());
      }
      wanted.removeIf(pid -> pid <= 1 || family.containsKey(pid));
      generation = find(wanted);
      generation.forEach(process -> family.put(process.pid(), process));
      wanted.clear();
    } while (!generation.isEmpty());
  }

  private List<ProcessInfo> find(Collection<Integer> pids) {
    List<ProcessInfo> found = new ArrayList<>();
    lookups.ask(pids, Processes::find).values().forEach(process -> process.ifPresent(found::add));
    return found;
  }

  private static List<Integer> ancestorsOf(int pid, Map<Integer, ProcessInfo> family) {
    List<Integer> ancestors = new ArrayList<>();
    for (ProcessInfo next = family.get(pid);
        next != null && ancestors.size() < DEEPEST_TREE;
        next = family.get(next.parentPid())) {
      ancestors.add(next.parentPid());
    }
    return ancestors;
  }

  private Role roleOf(
      HolderSearch.Hold hold, Map<Integer, ProcessInfo> family, boolean marksSlurmJobs) {
    ProcessInfo process = hold.process();
    if (isDaemon(process)) {
      return Role.DAEMON;
    }
    if (hold.servesFuse()) {
      return Role.FUSE_DAEMON;
    }
    for (int pid : ancestorsOf(process.pid(), family)) {
      if (pid == Processes.OWN_PID) {
        return Role.OWN_CHILD;
      }
      ProcessInfo above = family.get(pid);
      // Another project's hook, which a SIGTERM would keep from saving its logs.
      if (above != null && above.uid() == 0 && above.command().equals(Subprocess.HOOK_RELAY)) {
        return Role.OWN_CHILD;
      }
      if (marksSlurmJobs
          && above != null
          && SchedulerKind.plainName(above.command()).equals("slurmstepd")
          && above.uid() == 0) {
        return Role.SCHEDULED_JOB;
      }
    }
    return marksSlurmJobs && SLURM_CGROUP.matcher(Processes.controlGroups(process.pid())).find()
        ? Role.SCHEDULED_JOB
        : Role.ORDINARY;
  }

  private boolean isDaemon(ProcessInfo process) {
    return !Accounts.isOrdinary(process.uid())
        && (SchedulerKind.isDaemonsName(process.command())
            || JETPACK.contains(process.command())
            // The service's shield has the file system open while it syncs.
            || Processes.hasThread(process, Workers.DECISIONS)
            || Mount.isWithin(Processes.executable(process.pid()), jetpackHome.toString()));
  }

  /** Asks the directory now, so that its answers stand if it is down when they are needed. */
  public void lookUpSparedUsers() {
    accounts.uidsOf(sparedUsers);
  }

  /** None is sweepable if the spared users' ids cannot be found out. */
  List<NamespaceProcess> residents() throws IOException {
    Optional<Set<Long>> spared = accounts.uidsOf(sparedUsers);
    List<ProcessInfo> processes = find(Processes.pids().stream().map(Integer::valueOf).toList());
    LongFunction<String> names = accounts.namesOf(processes);
    return processes.stream()
        .map(
            process ->
                new NamespaceProcess(
                    process,
                    names.apply(process.uid()),
                    Namespaces.nameOf(Integer.toString(process.pid())).orElse(""),
                    process.pid() != 1
                        && Accounts.isOrdinary(process.uid())
                        && spared.filter(uids -> !uids.contains(process.uid())).isPresent()))
        .toList();
  }
}
