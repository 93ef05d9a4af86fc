package lustreguard.scheduler;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import lustreguard.journal.Log;
import lustreguard.linux.ProcessId;
import lustreguard.linux.Processes;
import lustreguard.text.Text;
import lustreguard.time.Deadline;
import lustreguard.work.Crew;

/** Finds out which jobs have asked for a warning, and sends it. */
record SlurmWarnings(Commands commands, Crew crew) {
  private static final int MOST_ENVIRONMENTS = 64;
  private static final int SCRIPT_HEAD = 256 * 1024;

  Workload find(Workload workload, Deadline deadline, Log log) {
    Map<ProcessId, String> variables = variables(workload);
    Map<String, String> scripts = scripts(workload, deadline);
    long unread =
        workload.jobs().stream().filter(job -> !scripts.containsKey(scriptKey(job))).count();
    if (unread > 0) {
      log.warn(
          "cannot tell whether "
              + Text.count(unread, "job")
              + " asked for a warning in the script: Slurm did not send it in time");
    }
    return workload.withEachJob(
        job ->
            someProcesses(workload, job)
                .flatMap(process -> Stream.ofNullable(variables.get(process)))
                .filter(value -> !value.isBlank())
                .findFirst()
                .or(() -> BatchScript.signalIn(scripts.getOrDefault(scriptKey(job), "")))
                .flatMap(asked -> deliverable(asked, job, workload, log))
                .map(warning -> job.withWarning(warning.toString()))
                .orElse(job));
  }

  private static Optional<Warning> deliverable(
      String asked, ListedJob job, Workload workload, Log log) {
    Optional<Warning> warning = Warning.parse(asked);
    String start =
        "job " + job.handle() + " gets no warning: " + Text.quote(Text.shorten(asked, 64));
    if (warning.isEmpty()) {
      log.warn(start + " is not [B:]SIGNAL, with a signal that a job can catch");
    } else if ((job.nodes() == 1 || !workload.closed())
        && warning.get().targetsAmong(workload.stepsOf(job)).isEmpty()) {
      log.info(
          start
              + (warning.get().batchOnly()
                  ? " is for its batch script, and none runs here"
                  : " is for its srun steps, and none runs here; B: would reach its script"));
      return Optional.empty();
    }
    return warning;
  }

  /** Not only the tasks: a variable that the script exports shows in its children alone. */
  private static Stream<ProcessId> someProcesses(Workload workload, ListedJob job) {
    return workload.stepsOf(job).stream()
        .flatMap(
            step ->
                Stream.concat(step.processes().stream(), step.launchers().stream())
                    .limit(MOST_ENVIRONMENTS));
  }

  private Map<ProcessId, String> variables(Workload workload) {
    return ProcessTree.ask(
        crew,
        workload.jobs().stream().flatMap(job -> someProcesses(workload, job)).toList(),
        process -> Processes.environment(process.pid()).getOrDefault(Warning.VARIABLE, ""));
  }

  /** An array's tasks share their script. */
  private static String scriptKey(ListedJob job) {
    return job.handle().replaceFirst("_.*", "");
  }

  /** From slurmd's copy where the shell shows it, which spares the controller a call for each. */
  private Map<String, String> scripts(Workload workload, Deadline deadline) {
    Map<String, String> scripts = new HashMap<>();
    ProcessTree.ask(crew, workload.jobs(), job -> localScript(workload, job))
        .forEach((job, script) -> script.ifPresent(text -> scripts.put(scriptKey(job), text)));
    Map<String, List<String>> missing = new HashMap<>();
    for (ListedJob job : workload.jobs()) {
      if (workload.closed() && !scripts.containsKey(scriptKey(job))) {
        missing.put(scriptKey(job), List.of("write", "batch_script", job.id(), "-"));
      }
    }
    commands
        .runEach(deadline, "scontrol", missing)
        .forEach((key, result) -> scripts.put(key, afterAnyComplaint(result.output())));
    return scripts;
  }

  /** scontrol's own remarks come first, and would pass for the script's first command. */
  private static String afterAnyComplaint(String output) {
    return output.substring(Math.max(0, output.indexOf("#!")));
  }

  private static Optional<String> localScript(Workload workload, ListedJob job) throws IOException {
    for (ProcessId shell : workload.scriptOf(job).map(JobStep::tasks).orElse(List.of())) {
      for (String argument : Processes.arguments(shell.pid())) {
        if (argument.matches("/.*/job0*" + job.id() + "/slurm_script")) {
          // The job can name any path, so no link is followed to a device.
          try (InputStream in =
              Files.newInputStream(Path.of(argument), LinkOption.NOFOLLOW_LINKS)) {
            return Optional.of(new String(in.readNBytes(SCRIPT_HEAD), UTF_8));
          }
        }
      }
    }
    return Optional.empty();
  }

  Workload send(Workload workload, Deadline deadline, Log log) {
    Set<String> sent = new HashSet<>();
    Map<String, List<String>> orders = new HashMap<>();
    for (ListedJob job : workload.warned()) {
      Warning warning = Warning.parse(job.warning()).orElseThrow();
      List<ProcessId> here = warning.targetsAmong(workload.stepsOf(job));
      if (!workload.closed() || job.nodes() == 1 || (warning.batchOnly() && !here.isEmpty())) {
        if (ProcessTree.ask(crew, here, process -> Processes.signal(process, warning.signal()))
            .containsValue(true)) {
          sent.add(job.id());
        }
      } else {
        String signal = "--signal=" + warning.signal();
        orders.put(
            job.id(),
            warning.batchOnly()
                ? List.of(signal, "--batch", job.handle())
                : List.of(signal, job.handle()));
      }
    }
    commands.runEach(deadline, "scancel", orders).entrySet().stream()
        .filter(answer -> answer.getValue().succeeded())
        .forEach(answer -> sent.add(answer.getKey()));
    for (ListedJob job : workload.warned()) {
      if (sent.contains(job.id())) {
        log.info("warned job " + job.handle() + " with " + job.warning());
      } else {
        log.warn("could not send job " + job.handle() + " its warning, " + job.warning());
      }
    }
    return workload.withEachJob(job -> sent.contains(job.id()) ? job : job.withWarning(""));
  }
}
