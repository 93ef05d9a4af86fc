package lustreguard.linux;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Lists, inspects and signals processes. */
public final class Processes {
  public static final int OWN_PID = (int) ProcessHandle.current().pid();

  private static final int LONGEST_VARIABLE = 4096;
  // SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGKILL and SIGSEGV. A handler may end by raising any other.
  private static final Set<Integer> CRASHES = Set.of(4, 6, 7, 8, 9, 11);

  private Processes() {}

  /** The live user-space processes whose name passes the test. */
  public static List<ProcessInfo> named(Predicate<String> wanted) throws IOException {
    List<ProcessInfo> found = new ArrayList<>();
    for (String pid : Proc.pids()) {
      // The name is cheap to read, and unlike stat it never waits for a stuck exec.
      if (commandOf(pid).filter(wanted).isPresent()) {
        find(Integer.parseInt(pid)).ifPresent(found::add);
      }
    }
    return found;
  }

  public static List<String> pids() throws IOException {
    return Proc.pids();
  }

  /** Whether it is a Java program, and has a thread of that name. */
  public static boolean hasThread(ProcessInfo process, String name) {
    int pid = process.pid();
    try {
      return process.command().equals("java")
          && Proc.ROOT.numbers(pid + "/task").stream()
              .anyMatch(thread -> commandOf(pid + "/task/" + thread).equals(Optional.of(name)));
    } catch (IOException e) {
      return false;
    }
  }

  private static Optional<String> commandOf(String pid) {
    try {
      return Optional.of(Proc.ROOT.head(pid + "/comm", 64).stripTrailing());
    } catch (Errno e) {
      return Optional.empty();
    }
  }

  public static Optional<ProcessInfo> find(int pid) {
    try (Fd directory = Proc.ROOT.open(Integer.toString(pid))) {
      ProcessStat stat = ProcessStat.read(directory, "stat");
      return stat.isKernelThread() || stat.liveness() == Liveness.GONE
          ? Optional.empty()
          : Optional.of(ProcessInfo.read(directory, stat));
    } catch (Errno e) {
      return Optional.empty();
    }
  }

  public static Liveness liveness(ProcessId id) {
    try {
      ProcessStat stat = ProcessStat.read(Proc.ROOT, id.pid() + "/stat");
      return stat.id().equals(id) ? stat.liveness() : Liveness.GONE;
    } catch (Errno e) {
      return e.meansGone() ? Liveness.GONE : Liveness.RUNNING;
    }
  }

  /**
   * Returns false if the process has ended. Never signals PID 1, the agent or a reused pid. SIGCONT
   * follows any but SIGKILL, because a suspended job would never see it.
   */
  public static boolean signal(ProcessId id, Signal signal) throws IOException {
    return signal(id, signal.number);
  }

  /** The same with any signal, by its number. */
  public static boolean signal(ProcessId id, int signal) throws IOException {
    if (id.pid() <= 1 || id.pid() == OWN_PID) {
      throw new Errno("kill", Errno.EPERM);
    }
    try (Fd directory = Proc.ROOT.open(Integer.toString(id.pid()))) {
      if (!ProcessStat.read(directory, "stat").id().equals(id)
          || !send(directory, id.pid(), signal)) {
        return false;
      }
      if (signal != Signal.SIGKILL.number) {
        send(directory, id.pid(), Signal.SIGCONT.number);
      }
      return true;
    } catch (Errno e) {
      if (e.meansGone()) {
        return false;
      }
      throw e;
    }
  }

  private static boolean send(Fd directory, int pid, int signal) throws Errno {
    try {
      Libc.check(
          Libc.syscall(Libc.SYS_PIDFD_SEND_SIGNAL, directory.number, signal, 0, 0, 0), "kill");
    } catch (Errno e) {
      if (e.meansGone()) {
        return false;
      }
      // Linux before 5.1.
      Libc.check(Libc.kill(pid, signal), "kill");
    }
    return true;
  }

  /** The program's path, or "". */
  public static String executable(int pid) {
    try {
      return Proc.ROOT.readlink(pid + "/exe").replace(" (deleted)", "");
    } catch (Errno e) {
      return "";
    }
  }

  /** Empty if it has ended. This can block: it reads the process's memory. */
  public static List<String> arguments(int pid) {
    try {
      return List.of(Proc.ROOT.head(pid + "/cmdline", 4096).split("\0", -1));
    } catch (Errno e) {
      return List.of();
    }
  }

  public static boolean hasChildren(int parent) throws IOException {
    return Proc.pids().stream()
        .flatMap(pid -> find(Integer.parseInt(pid)).stream())
        .anyMatch(process -> process.parentPid() == parent);
  }

  /** The process's control groups, one a line, or "". */
  public static String controlGroups(int pid) {
    try {
      return Proc.ROOT.text(pid + "/cgroup");
    } catch (IOException e) {
      return "";
    }
  }

  /** The id of the process's session, or "". */
  public static String session(int pid) {
    try {
      return Integer.toString(ProcessStat.read(Proc.ROOT, pid + "/stat").session());
    } catch (Errno e) {
      return "";
    }
  }

  /** The paths that its Unix sockets are bound to. */
  public static List<String> socketPaths(int pid) throws IOException {
    Set<String> open = new HashSet<>();
    for (String fd : Proc.ROOT.numbers(pid + "/fd")) {
      try {
        open.add(Proc.ROOT.readlink(pid + "/fd/" + fd));
      } catch (Errno closed) {
        // It is no longer one of them.
      }
    }
    Map<String, String> paths = new HashMap<>();
    Proc.ROOT.anyEntry(
        pid + "/net/unix",
        '\n',
        256,
        (line, size) -> {
          String[] fields = KernelText.decode(Arrays.copyOf(line, size)).split(" +", 8);
          if (fields.length > 6 && open.contains("socket:[" + fields[6] + "]")) {
            // Anybody can add a line, by binding a name with a newline, but not take one away.
            paths.merge(fields[6], fields.length == 8 ? fields[7] : "", (one, forged) -> "");
          }
          return false;
        });
    return paths.values().stream().filter(path -> path.startsWith("/")).toList();
  }

  /** Its working directory, or "". */
  public static String directory(int pid) {
    try {
      return Proc.ROOT.readlink(pid + "/cwd");
    } catch (Errno e) {
      return "";
    }
  }

  /** Whether it is a zombie that SIGKILL or a fault ended. That shows until its parent asks. */
  public static boolean hasCrashed(ProcessId id) {
    try {
      String line = Proc.ROOT.head(id.pid() + "/stat", 1024).strip();
      String[] fields = line.substring(line.lastIndexOf(')') + 2).split(" ", -1);
      return fields.length >= 50
          && Long.parseLong(fields[19]) == id.startTicks()
          && (fields[0].equals("Z") || fields[0].equals("R"))
          && CRASHES.contains(Integer.parseInt(fields[49]) & 0x7F);
    } catch (Errno reaped) {
      return false;
    }
  }

  public static boolean servesFuse(int pid) {
    try (Fd directory = Proc.ROOT.open(Integer.toString(pid))) {
      return ProcessInspector.servesFuse(directory);
    } catch (Errno e) {
      return false;
    }
  }

  /** Whether it has a library of that name in its memory. This can block too. */
  public static boolean hasLoaded(int pid, String library) throws IOException {
    return Proc.ROOT.text(pid + "/maps").contains("/" + library);
  }

  /** Those of its variables, which may be among megabytes of others. This can block too. */
  public static Map<String, String> environment(int pid, Set<String> names) throws IOException {
    List<byte[]> starts = names.stream().map(name -> KernelText.encode(name + "=")).toList();
    Map<String, String> variables = new HashMap<>();
    Proc.ROOT.anyEntry(
        pid + "/environ",
        0,
        LONGEST_VARIABLE,
        (entry, size) -> {
          for (byte[] start : starts) {
            int length = start.length;
            if (size >= length
                && entry[0] == start[0]
                && Arrays.equals(entry, 0, length, start, 0, length)) {
              variables.put(
                  KernelText.decode(Arrays.copyOf(start, length - 1)),
                  KernelText.decode(Arrays.copyOfRange(entry, length, size)));
            }
          }
          return variables.size() == starts.size();
        });
    return variables;
  }

  /** False in a container, where a path such as its program's means another file. */
  public static boolean sharesOwnRoot(int pid) {
    try {
      return Proc.ROOT.stat(pid + "/root").equals(Proc.ROOT.stat("self/root"));
    } catch (Errno e) {
      return false;
    }
  }
}
