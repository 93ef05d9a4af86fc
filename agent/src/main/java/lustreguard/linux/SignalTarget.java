package lustreguard.linux;

import java.io.IOException;

/**
 * A process as a signal would find it.
 *
 * @param session which the processes that it starts still have once it has exited
 * @param ignoresKeyboard it ignores SIGINT or SIGQUIT, as a script has its background commands do
 */
public record SignalTarget(
    Disposition disposition,
    int session,
    int parentPid,
    ProgramKind kind,
    boolean ignoresKeyboard) {
  public static final SignalTarget ENDED =
      new SignalTarget(Disposition.ENDED, 0, 0, ProgramKind.OTHER, false);

  private static final long SIGINT = 1 << 1;
  private static final long SIGQUIT = 1 << 2;

  public SignalTarget with(Disposition other) {
    return new SignalTarget(other, session, parentPid, kind, ignoresKeyboard);
  }

  /** This can block: it reads a shell's arguments from its memory. */
  public static SignalTarget read(ProcessId id, int signal) throws IOException {
    try (Fd process = Proc.ROOT.open(Integer.toString(id.pid()))) {
      ProcessStat stat = ProcessStat.read(process, "stat");
      return stat.id().equals(id) && stat.liveness() == Liveness.RUNNING
          ? read(process, stat, 1L << (signal - 1))
          : ENDED;
    } catch (Errno e) {
      if (e.meansGone()) {
        return ENDED;
      }
      throw e;
    }
  }

  private static SignalTarget read(Fd process, ProcessStat stat, long bit) throws IOException {
    String status = process.text("status");
    Disposition disposition = dispositionOf(process, stat, status, bit);
    ProgramKind kind = ProgramKind.of(stat.command());
    if (kind != ProgramKind.LAUNCHER && kind != ProgramKind.SHELL) {
      // A script's process has the script's name, and a link may have any.
      String program = Processes.executable(stat.id().pid());
      kind = ProgramKind.of(program.substring(program.lastIndexOf('/') + 1));
    }
    if (disposition == Disposition.HANDLED && kind == ProgramKind.FILTER) {
      disposition = Disposition.DEFAULT;
    }
    // bash always ignores SIGQUIT.
    long keyboard = kind == ProgramKind.SHELL ? SIGINT : SIGINT | SIGQUIT;
    return new SignalTarget(
        disposition,
        stat.session(),
        stat.parentPid(),
        kind,
        (mask(status, "SigIgn") & keyboard) != 0);
  }

  private static Disposition dispositionOf(Fd process, ProcessStat stat, String status, long bit)
      throws IOException {
    if ((mask(status, "SigIgn") & bit) != 0) {
      return Disposition.IGNORED;
    }
    if ((mask(status, "SigCgt") & bit) != 0) {
      return Shells.isInteractive(process, stat) ? Disposition.IGNORED : Disposition.HANDLED;
    }
    // The mask is each thread's own, and the signal goes to any thread that does not block it.
    boolean isBlocked;
    if (stat.state() == 'Z') {
      String other = process.numbers("task").stream().skip(1).findFirst().orElse("0");
      isBlocked =
          blocks(process, "task/" + other + "/", process.text("task/" + other + "/status"), bit);
    } else {
      isBlocked = blocks(process, "", status, bit);
    }
    return isBlocked ? Disposition.HANDLED : Disposition.DEFAULT;
  }

  /** While a thread is in sigwait, the kernel shows the signals that it waits for as unblocked. */
  private static boolean blocks(Fd process, String thread, String status, long bit) {
    try {
      return (mask(status, "SigBlk") & bit) != 0
          || process.head(thread + "wchan", 64).contains("sigtimedwait");
    } catch (Errno noSymbols) {
      return false;
    }
  }

  private static long mask(String status, String name) {
    int at = status.indexOf("\n" + name + ":\t");
    int start = at + name.length() + 3;
    return at < 0 ? 0 : Long.parseUnsignedLong(status, start, start + 16, 16);
  }
}
