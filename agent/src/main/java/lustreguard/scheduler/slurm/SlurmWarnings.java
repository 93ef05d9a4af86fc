package lustreguard.scheduler.slurm;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import lustreguard.linux.ProcessId;
import lustreguard.linux.Processes;
import lustreguard.linux.Subprocess;
import lustreguard.linux.UserFiles;
import lustreguard.scheduler.Commands;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.ProcessTree;
import lustreguard.scheduler.Warning;
import lustreguard.text.Text;
import lustreguard.time.Deadline;
import lustreguard.work.FanOut;
import lustreguard.work.Task;
import lustreguard.work.Workers;

/** Reads which warning each job has asked for, from the sources that sbatch ranks, and sends it. */
final class SlurmWarnings {
  private static final String SBATCH_VARIABLE = "SBATCH_SIGNAL";
  private static final int MOST_ENVIRONMENTS = 64;
  private static final int SCRIPT_HEAD = 64 * 1024;

  private final Commands commands;
  private final Workers threads;
  // The components of heterogeneous jobs whose warning is not their first component's too.
  private final Set<String> warnedAlone = ConcurrentHashMap.newKeySet();

  SlurmWarnings(Commands commands) {
    this.commands = commands;
    threads = commands.pools().side();
  }

  Map<String, String> askedFor(List<Job> jobs, List<JobStep> steps, Deadline deadline) {
    List<String> listed =
        jobs.stream()
            .filter(SlurmWarnings::isListed)
            .map(SlurmWarnings::firstOf)
            .distinct()
            .toList();
    SubmitLines source = new SubmitLines(commands);
    // Half the time, so that a database which is down costs no script that the controller has.
    Deadline sooner = deadline.halfway();
    List<Task<Map<String, String>>> lineSources =
        listed.isEmpty()
            ? List.of()
            : List.of(
                threads.start(() -> source.fromAccounting(listed, sooner)),
                threads.start(() -> source.fromController(listed, deadline)));
    Task<Map<String, String>> reading = threads.start(() -> scripts(jobs, steps, deadline));
    Map<String, Map<String, String>> variables = variables(steps, sooner);
    Map<String, String> scripts =
        reading.result(deadline.plus(Duration.ofMillis(100))).orElse(Map.of());
    Map<String, String> lines = new HashMap<>();
    lineSources.forEach(task -> task.result(deadline).ifPresent(lines::putAll));

    Map<String, String> asked = new HashMap<>();
    for (Job job : jobs) {
      Map<String, String> own = variables.getOrDefault(job.id(), Map.of());
      String script = scripts.get(scriptKey(job));
      String line = lines.getOrDefault(firstOf(job), "");
      String text = requireNonNullElse(script, "");
      IntFunction<Optional<String>> ranked =
          component ->
              Optional.ofNullable(own.get(Warning.VARIABLE))
                  .or(() -> BatchScript.signalOnCommandLine(line, text, job.command(), component))
                  .or(() -> Optional.ofNullable(own.get(SBATCH_VARIABLE)))
                  .or(() -> BatchScript.signalIn(text, component));
      forComponent(job, ranked)
          .or(() -> script == null ? Optional.empty() : Optional.of(""))
          .ifPresent(warning -> asked.put(job.id(), warning));
    }
    return asked;
  }

  /** Only the first component has a script, so only its B: means anything. */
  private Optional<String> forComponent(Job job, IntFunction<Optional<String>> ranked) {
    Optional<String> first = ranked.apply(0);
    if (firstOf(job).equals(job.id()) || isForTheScript(first)) {
      return first;
    }
    Optional<String> own = ranked.apply(componentOf(job));
    if (!own.equals(first)) {
      warnedAlone.add(job.id());
    }
    return isForTheScript(own) ? Optional.empty() : own;
  }

  private static boolean isForTheScript(Optional<String> asked) {
    return asked.flatMap(Warning::parse).filter(Warning::batchOnly).isPresent();
  }

  private static boolean isListed(Job job) {
    return job.state() != Job.State.UNKNOWN;
  }

  private static String firstOf(Job job) {
    return job.leader().isEmpty() ? job.id() : job.leader();
  }

  /** The components have consecutive ids. */
  private static int componentOf(Job job) {
    return (int) (Long.parseLong(job.id()) - Long.parseLong(firstOf(job)));
  }

  /** An array's tasks share their script. */
  private static String scriptKey(Job job) {
    return job.handle().replaceFirst("_.*", "");
  }

  /**
   * By job. sbatch's variable counts only in a task, which has it from sbatch. The agent's own may
   * have been exported by the script, and then shows in its children alone.
   */
  private Map<String, Map<String, String>> variables(List<JobStep> steps, Deadline deadline) {
    // Every step's first process comes before any step's second, whatever one job's take to read.
    Map<ProcessId, JobStep> processes = new LinkedHashMap<>();
    for (int place = 0; place < MOST_ENVIRONMENTS; place++) {
      for (JobStep step : steps) {
        if (place < step.processes().size()) {
          processes.put(step.processes().get(place), step);
        }
      }
    }
    Set<String> names = Set.of(Warning.VARIABLE, SBATCH_VARIABLE);
    Map<String, Map<String, String>> byJob = new HashMap<>();
    ProcessTree.<ProcessId, Map<String, String>>ask(
            commands.pools(),
            processes.keySet(),
            id -> deadline.hasPassed() ? Map.of() : Processes.environment(id.pid(), names))
        .forEach(
            (id, found) -> {
              JobStep step = requireNonNull(processes.get(id));
              found.forEach(
                  (name, value) -> {
                    if (!value.isBlank()
                        && (name.equals(Warning.VARIABLE) || step.tasks().contains(id))) {
                      byJob
                          .computeIfAbsent(step.job(), job -> new HashMap<>())
                          .putIfAbsent(name, value);
                    }
                  });
            });
    return byJob;
  }

  /** From slurmd's copy where there is one, which spares the controller a call for each. */
  private Map<String, String> scripts(List<Job> jobs, List<JobStep> steps, Deadline deadline) {
    List<JobStep> here = steps.stream().filter(it -> it.kind() == JobStep.Kind.SCRIPT).toList();
    Set<String> local = here.stream().map(JobStep::job).collect(toSet());
    Optional<String> spool = spoolDirectory(here);
    Map<String, String> scripts = new HashMap<>();
    if (spool.isPresent()) {
      ProcessTree.ask(
              commands.pools(),
              jobs.stream().filter(job -> local.contains(job.id())).toList(),
              job ->
                  UserFiles.head(
                      "%s/job%05d/slurm_script".formatted(spool.get(), Long.parseLong(job.id())),
                      SCRIPT_HEAD))
          .forEach((job, script) -> scripts.put(scriptKey(job), script));
    }
    Map<String, String> missing = new HashMap<>();
    for (Job job : jobs) {
      if (isListed(job) && !scripts.containsKey(scriptKey(job))) {
        missing.put(scriptKey(job), firstOf(job));
      }
    }
    scripts.putAll(
        new FanOut<String, String>(deadline.clock(), threads, deadline.remaining())
            .ask(
                missing.keySet(),
                key -> fromController(requireNonNull(missing.get(key)), deadline)));
    return scripts;
  }

  /** By the daemon's own socket. A path in a job's arguments is that job's choice. */
  private Optional<String> spoolDirectory(List<JobStep> scripts) {
    List<Integer> daemons =
        scripts.stream()
            .flatMap(step -> Stream.ofNullable(step.supervisor()))
            .map(ProcessId::pid)
            .limit(3)
            .toList();
    return ProcessTree.ask(commands.pools(), daemons, SlurmSteps::socketOf).values().stream()
        .flatMap(Optional::stream)
        .map(socket -> socket.substring(0, socket.lastIndexOf('/')))
        .findFirst();
  }

  /** It is "" for a job that has none, such as salloc's. */
  private String fromController(String job, Deadline deadline) throws IOException {
    StringBuilder script = new StringBuilder();
    Subprocess.Result result =
        commands.stream(
            deadline,
            "scontrol",
            List.of("write", "batch_script", job, "-"),
            line -> {
              // scontrol's own remarks come first, and would pass for the script's first command.
              if (script.length() < SCRIPT_HEAD && (!script.isEmpty() || line.startsWith("#!"))) {
                script.append(Text.shorten(line, SCRIPT_HEAD)).append('\n');
              }
            });
    if (script.isEmpty() && result.output().contains("Unable to contact")) {
      throw new IOException(result.output());
    }
    return script.toString();
  }

  Set<String> send(Map<Job, Warning> warnings, Deadline deadline) {
    Map<String, List<String>> orders = new HashMap<>();
    warnings.forEach(
        (job, warning) -> {
          String signal = "--signal=" + warning.signal();
          String whom =
              warnedAlone.contains(job.id()) ? job.leader() + "+" + componentOf(job) : job.handle();
          orders.put(
              job.id(),
              warning.batchOnly() ? List.of(signal, "--batch", whom) : List.of(signal, whom));
        });
    Map<String, Subprocess.Result> answers = commands.runEach(deadline, "scancel", orders);
    answers.values().removeIf(answer -> !answer.succeeded());
    return answers.keySet();
  }
}
