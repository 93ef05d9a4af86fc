package lustreguard.scheduler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import lustreguard.journal.Log;
import lustreguard.linux.Liveness;
import lustreguard.linux.ProcessId;
import lustreguard.linux.Processes;
import lustreguard.linux.Restraint;
import lustreguard.text.Text;
import lustreguard.time.Clock;

/**
 * Pauses slurmstepd. Its main thread is the one that sees a step's tasks exit, kills what they
 * leave behind, and tells the controller that the job has ended. Its others carry signals and
 * output.
 */
final class StepDaemons {
  private record Pause(ProcessId daemon, Restraint.Threads threads) {}

  private final Clock clock;
  private final Map<Pause, Restraint> pauses = new ConcurrentHashMap<>();

  StepDaemons(Clock clock) {
    this.clock = clock;
  }

  /** Slurm goes on taking the step for running. Returns whether that could be done. */
  boolean holdBackExit(JobStep step, Log log) {
    return pause(new Pause(step.daemon(), Restraint.Threads.MAIN), step, log);
  }

  /** And signals none of the job's steps here, since slurmd waits for each daemon in turn. */
  boolean holdBackSignals(JobStep script, Log log) {
    return holdBackExit(script, log)
        && !answersNameLookups()
        && pause(new Pause(script.daemon(), Restraint.Threads.ALL_BUT_MAIN), script, log);
  }

  /** With nss_slurm, every lookup of a user on the node would hang. */
  private static boolean answersNameLookups() {
    try {
      return Files.readString(Path.of("/etc/nsswitch.conf"), ISO_8859_1).contains("slurm");
    } catch (IOException noSuchModule) {
      return false;
    }
  }

  private boolean pause(Pause pause, JobStep step, Log log) {
    try {
      if (!pauses.containsKey(pause)) {
        pauses.put(pause, Restraint.on(pause.daemon(), pause.threads(), clock));
      }
      return true;
    } catch (IOException e) {
      if (Processes.liveness(pause.daemon()) == Liveness.RUNNING) {
        log.warn("cannot pause the slurmstepd of job " + step.job() + ": " + Text.reason(e));
      }
      return false;
    }
  }

  void letGo(Predicate<ProcessId> daemons) {
    pauses.forEach(
        (pause, restraint) -> {
          if (daemons.test(pause.daemon())) {
            pauses.remove(pause);
            restraint.lift();
          }
        });
  }
}
