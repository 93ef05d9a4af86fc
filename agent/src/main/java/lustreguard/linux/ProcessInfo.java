package lustreguard.linux;

/**
 * A process, with its real uid and the name that {@code ps} shows.
 *
 * @param exiting it runs no more of its own code, so a signal would change nothing
 */
public record ProcessInfo(ProcessId id, int parentPid, long uid, String command, boolean exiting) {
  public int pid() {
    return id.pid();
  }

  static ProcessInfo read(Fd directory, ProcessStat stat) throws Errno {
    long uid = Proc.number(directory.head("status", 512), "\nUid:\t");
    return new ProcessInfo(
        stat.id(), stat.parentPid(), uid, stat.command(), stat.liveness() != Liveness.RUNNING);
  }
}
