package lustreguard.jobs;

import static java.util.stream.Collectors.toMap;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import lustreguard.linux.Disposition;
import lustreguard.linux.HolderCriteria;
import lustreguard.linux.Liveness;
import lustreguard.linux.Pause;
import lustreguard.linux.Pipes;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.ProgramKind;
import lustreguard.linux.RelatedProcess;
import lustreguard.linux.Signal;
import lustreguard.linux.SignalTarget;
import lustreguard.node.Holder;
import lustreguard.node.Holders;
import lustreguard.node.Kernel;
import lustreguard.node.Role;
import lustreguard.simulation.VirtualLoop;

/** Processes that do what a test has set up. It has only the calls about processes. */
final class ScriptedKernel {
  /** One process. It dies of any signal, unless the test says otherwise. */
  final class ScriptedProcess {
    final ProcessId id;
    int parent = 1;
    int session = 1;
    ProgramKind kind = ProgramKind.OTHER;
    Disposition onSigterm = Disposition.DEFAULT;
    Disposition onWarning = Disposition.DEFAULT;
    Runnable afterSigterm = this::exit;
    Runnable afterWarning = this::exit;
    boolean isRunning = true;
    boolean hasCrashed;
    boolean takesOthersAlong;
    boolean refusesSignals;
    boolean holdsLustre;
    double writesUntil;
    Pipes pipes = Pipes.NONE;

    ScriptedProcess(int pid) {
      id = new ProcessId(pid, pid);
    }

    ScriptedProcess savesFor(double seconds) {
      onSigterm = Disposition.HANDLED;
      afterSigterm = () -> after(seconds, this::exit);
      return this;
    }

    ScriptedProcess savesOnWarningFor(double seconds) {
      onWarning = Disposition.HANDLED;
      afterWarning = () -> after(seconds, this::exit);
      return this;
    }

    ScriptedProcess ignoresSigterm() {
      onSigterm = Disposition.IGNORED;
      afterSigterm = () -> {};
      return this;
    }

    ScriptedProcess is(ProgramKind other) {
      kind = other;
      return this;
    }

    ScriptedProcess childOf(int pid) {
      parent = pid;
      return this;
    }

    void exit() {
      if (isRunning) {
        isRunning = false;
        did("exit " + id.pid());
      }
    }
  }

  private static final Map<String, Method> CALLS =
      Stream.of(ScriptedKernel.class.getDeclaredMethods())
          .collect(toMap(Method::getName, call -> call));

  final VirtualLoop loop;
  final List<String> deeds = new ArrayList<>();
  final Set<String> hanging = new HashSet<>();
  Set<Pause> paused = Set.of();
  int surveys;

  /** Why no pause takes hold, or null. */
  String pauseProblem;

  private final Map<Integer, ScriptedProcess> processes = new LinkedHashMap<>();

  ScriptedKernel(VirtualLoop loop) {
    this.loop = loop;
  }

  ScriptedProcess process(int pid) {
    return processes.computeIfAbsent(pid, ScriptedProcess::new);
  }

  double second() {
    return loop.second();
  }

  void after(double seconds, Runnable action) {
    loop.after(Duration.ofNanos((long) (seconds * 1e9)), action);
  }

  void did(String deed) {
    deeds.add(deed);
  }

  boolean isPaused(int pid, Pause.Threads threads) {
    return paused.contains(new Pause(new ProcessId(pid, pid), threads));
  }

  /** The calls below are its own. Any other goes to that kernel, or with null fails the test. */
  Kernel asKernel(Kernel rest) {
    return (Kernel)
        Proxy.newProxyInstance(
            Kernel.class.getClassLoader(),
            new Class<?>[] {Kernel.class},
            (proxy, method, arguments) -> {
              if (hanging.contains(method.getName())) {
                throw VirtualLoop.Blocked.forEver();
              }
              Method own = CALLS.get(method.getName());
              return own == null ? method.invoke(rest, arguments) : own.invoke(this, arguments);
            });
  }

  Holders holders(String search, HolderCriteria criteria, boolean marksSlurmJobs) {
    List<Holder> found =
        processes.values().stream()
            .filter(it -> it.isRunning && it.holdsLustre)
            .map(
                it ->
                    new Holder(
                        new ProcessInfo(it.id, it.parent, 1000, "wrf", false),
                        "ada",
                        "map",
                        Role.ORDINARY))
            .toList();
    return new Holders(found, Set.of(), Set.of(), false, pid -> true);
  }

  Map<ProcessId, SignalTarget> signalTargets(Collection<ProcessId> ids, int signal) {
    return ids.stream()
        .distinct()
        .collect(toMap(id -> id, id -> target(process(id.pid()), signal)));
  }

  private static SignalTarget target(ScriptedProcess it, int signal) {
    Disposition shown = signal == Signal.SIGTERM.number ? it.onSigterm : it.onWarning;
    return it.isRunning
        ? new SignalTarget(shown, it.session, it.parent, it.kind, false)
        : SignalTarget.ENDED;
  }

  Map<ProcessId, Pipes> pipes(Collection<ProcessId> ids) {
    return ids.stream().distinct().collect(toMap(id -> id, id -> process(id.pid()).pipes));
  }

  Set<ProcessId> warn(List<ProcessId> ids, int signal) {
    for (ProcessId id : ids) {
      ScriptedProcess process = process(id.pid());
      did((signal == Signal.SIGTERM.number ? "SIGTERM " : "warn ") + id.pid());
      (signal == Signal.SIGTERM.number ? process.afterSigterm : process.afterWarning).run();
    }
    return Set.copyOf(ids);
  }

  Map<ProcessId, Boolean> signal(List<ProcessId> ids, Signal signal) {
    Map<ProcessId, Boolean> delivered = new HashMap<>();
    for (ProcessId id : ids) {
      ScriptedProcess process = process(id.pid());
      if (!process.refusesSignals) {
        delivered.put(id, process.isRunning);
        did(signal + " " + id.pid());
        (signal == Signal.SIGKILL ? (Runnable) process::exit : process.afterSigterm).run();
      }
    }
    return delivered;
  }

  Map<Pause, String> pauseOnly(Set<Pause> wanted) {
    if (pauseProblem != null) {
      return wanted.stream().collect(toMap(pause -> pause, pause -> pauseProblem));
    }
    wanted.stream().filter(it -> !paused.contains(it)).forEach(it -> did("pause " + name(it)));
    paused.stream().filter(it -> !wanted.contains(it)).forEach(it -> did("resume " + name(it)));
    paused = Set.copyOf(wanted);
    return Map.of();
  }

  private static String name(Pause pause) {
    return pause.process().pid() + " " + pause.threads();
  }

  Liveness liveness(ProcessId id) {
    return process(id.pid()).isRunning ? Liveness.RUNNING : Liveness.GONE;
  }

  boolean hasCrashed(ProcessId id) {
    return process(id.pid()).hasCrashed;
  }

  List<RelatedProcess> relatives(Set<ProcessId> ids, Set<Integer> sessions) {
    surveys++;
    return processes.values().stream()
        .filter(it -> it.isRunning && (isRelated(it, ids) || sessions.contains(it.session)))
        .map(
            it ->
                new RelatedProcess(
                    it.id,
                    it.parent,
                    it.session,
                    it.takesOthersAlong,
                    (long) (1000 * Math.min(second(), it.writesUntil)),
                    false))
        .toList();
  }

  private boolean isRelated(ScriptedProcess process, Set<ProcessId> ids) {
    return isAtOrBelow(process, ids)
        || processes.values().stream()
            .anyMatch(it -> ids.contains(it.id) && isAtOrBelow(it, Set.of(process.id)));
  }

  private boolean isAtOrBelow(ScriptedProcess process, Set<ProcessId> ids) {
    ScriptedProcess parent = processes.get(process.parent);
    return ids.contains(process.id) || (parent != null && isAtOrBelow(parent, ids));
  }
}
