package lustreguard.node;

import java.io.IOException;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.Processes;
import lustreguard.scheduler.SchedulerKind;

/**
 * Tells from the processes alone whether a scheduler has a job on the node. It asks no scheduler.
 */
final class JobPresence {
  private JobPresence() {}

  static boolean isAnyRunning() throws IOException {
    for (ProcessInfo process : Processes.named(SchedulerKind::isDaemonsName)) {
      boolean runsJob =
          switch (SchedulerKind.plainName(process.command())) {
            // One stays for good under cgroup v2, to keep slurmd's scope alive.
            case "slurmstepd" -> !Processes.arguments(process.pid()).contains("infinity");
            case "sge_shepherd" -> true;
            case "pbs_mom" -> Processes.hasChildren(process.pid());
            default -> false;
          };
      // Any user can give a program one of those names.
      if (runsJob && process.uid() == 0) {
        return true;
      }
    }
    return false;
  }
}
