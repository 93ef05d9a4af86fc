package lustreguard.linux;

/** What /proc/PID/stat says. */
record ProcessStat(
    ProcessId id,
    String command,
    char state,
    int parentPid,
    int session,
    boolean hasTerminal,
    long flags,
    int threads) {
  private static final long PF_EXITING = 0x4;
  private static final long PF_FORKNOEXEC = 0x40;
  private static final long PF_KTHREAD = 0x200000;

  static ProcessStat read(Fd directory, String path) throws Errno {
    String line = directory.head(path, 512);
    // The name may hold anything, even ") ".
    int open = line.indexOf('(');
    int close = line.lastIndexOf(')');
    if (open < 0 || close < open) {
      throw new Errno(path, Errno.ESRCH);
    }
    String[] fields = line.substring(close + 2).split(" ", 21);
    return new ProcessStat(
        new ProcessId(Integer.parseInt(line, 0, open - 1, 10), Long.parseLong(fields[19])),
        line.substring(open + 1, close),
        fields[0].charAt(0),
        Integer.parseInt(fields[1]),
        Integer.parseInt(fields[3]),
        !fields[4].equals("0"),
        Long.parseLong(fields[6]),
        Integer.parseInt(fields[17]));
  }

  boolean isKernelThread() {
    return (flags & PF_KTHREAD) != 0;
  }

  /** Whether it still runs the program of the process that forked it. */
  boolean isFork() {
    return (flags & PF_FORKNOEXEC) != 0;
  }

  Liveness liveness() {
    if (threads > 1) {
      return Liveness.RUNNING;
    }
    if (state == 'Z' || state == 'X') {
      return Liveness.GONE;
    }
    return (flags & PF_EXITING) != 0 ? Liveness.EXITING : Liveness.RUNNING;
  }
}
