package lustreguard.linux;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import lustreguard.time.Backoff;
import lustreguard.time.Clock;

/**
 * Frees processes that wait for a FUSE daemon which has taken their request and does not answer.
 * Even SIGKILL does not end that wait; only the end of the connection does.
 */
public final class FuseConnections {
  private static final String USUAL_PLACE = "/sys/fs/fuse/connections";
  private static final int FSCONFIG_CMD_CREATE = 6;
  private static final Duration WATCHED_FOR = Duration.ofMillis(200);

  private FuseConnections() {}

  /** Aborts the connections that these processes are stuck on. Returns their mount points. */
  public static List<String> abortThoseBlocking(Collection<ProcessId> stuck, Clock clock)
      throws IOException {
    List<String> aborted = new ArrayList<>();
    Set<Device> tried = new HashSet<>();
    for (ProcessId process : stuck) {
      try (Fd directory = Proc.ROOT.open(Integer.toString(process.pid()))) {
        if (waitsForFuse(directory)) {
          abortFor(directory, tried, aborted, clock);
        }
      } catch (Errno e) {
        if (!e.meansGone()) {
          throw e;
        }
      }
    }
    return aborted;
  }

  private static boolean waitsForFuse(Fd process) throws IOException {
    for (String thread : process.numbers("task")) {
      String function = process.head("task/" + thread + "/wchan", 128);
      if (function.contains("fuse") || function.startsWith("request_wait_answer")) {
        return true;
      }
    }
    return false;
  }

  private static void abortFor(Fd process, Set<Device> tried, List<String> aborted, Clock clock)
      throws IOException {
    List<Mount> visible = new ArrayList<>();
    MountInfo.read(
        process, "mountinfo", mount -> visible.addAll(mount.isFuse() ? List.of(mount) : List.of()));
    // An earlier process of the same job was stuck on it too, and this one is on its way out.
    if (visible.stream().map(Mount::device).anyMatch(tried::contains)) {
      return;
    }
    try (Fd connections = openConnections()) {
      // A daemon that is only busy has nothing to answer now and then.
      Backoff.until(
          () -> visible.removeIf(mount -> !hasWaiters(connections, mount)) && visible.isEmpty(),
          clock.after(WATCHED_FOR));
      for (Mount mount : likeliest(visible, process)) {
        if (tried.add(mount.device())) {
          connections.write(nameOf(mount) + "/abort", "1");
          aborted.add(mount.point());
        }
      }
    }
  }

  /** Those on which it has a file open. In a lookup it has none, and its own user's come first. */
  private static List<Mount> likeliest(List<Mount> waitedOn, Fd process) throws IOException {
    Set<Integer> open = new HashSet<>();
    for (String fd : process.numbers("fdinfo")) {
      open.add(Proc.mountId(process, "fdinfo/" + fd));
    }
    String owner = ",user_id=" + Proc.number(process.head("status", 512), "\nUid:\t") + ",";
    return Stream.<Predicate<Mount>>of(
            mount -> open.contains(mount.id()), mount -> mount.superOptions().contains(owner))
        .map(test -> waitedOn.stream().filter(test).toList())
        .filter(found -> !found.isEmpty())
        .findFirst()
        .orElse(waitedOn);
  }

  private static boolean hasWaiters(Fd connections, Mount mount) {
    try {
      return !connections.head(nameOf(mount) + "/waiting", 16).strip().equals("0");
    } catch (Errno e) {
      return false;
    }
  }

  /** The kernel's own form of the device number. */
  private static long nameOf(Mount mount) {
    return (long) mount.device().major() << 20 | mount.device().minor();
  }

  /** A mount that no namespace shows, from Linux 5.2; before that, systemd's. */
  private static Fd openConnections() throws Errno {
    long context = Libc.syscall(Libc.SYS_FSOPEN, Libc.string("fusectl"), 1);
    if (context < 0) {
      return Fd.CWD.open(USUAL_PLACE);
    }
    try (Fd configuring = new Fd((int) context)) {
      Libc.check(
          Libc.syscall(Libc.SYS_FSCONFIG, configuring.number, FSCONFIG_CMD_CREATE, 0, 0, 0),
          "fusectl");
      return new Fd(
          (int)
              Libc.check(
                  Libc.syscall(Libc.SYS_FSMOUNT, configuring.number, 1, 0, 0, 0), "fusectl"));
    }
  }
}
