package lustreguard.daemon;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import lustreguard.linux.Device;
import lustreguard.linux.HolderCriteria;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.Processes;
import lustreguard.linux.Signal;
import lustreguard.linux.Unmount;
import lustreguard.node.Holder;
import lustreguard.node.Kernel;
import lustreguard.node.Role;

/** Runs the code that a dry run leaves out, in ways that can change nothing. */
record KernelWarmUp(Kernel kernel) {
  private static final int IMAGINED = 16;

  /** Processes that cannot exist, so that the warm-up has holders even on an idle node. */
  static List<Holder> imaginaryHolders() {
    return IntStream.rangeClosed(1, IMAGINED)
        .mapToObj(n -> new ProcessInfo(new ProcessId(Processes.OWN_PID, -n), 1, 0, "nobody", false))
        .map(process -> new Holder(process, "nobody", "nothing", Role.ORDINARY))
        .toList();
  }

  void run() throws IOException {
    MountTable own = kernel.ownMounts();
    findHoldersOfTheSystem(own);
    // The imaginary holders have ended, and so have no signal masks. Java catches one of these two.
    List<ProcessId> self = Processes.find(Processes.OWN_PID).map(ProcessInfo::id).stream().toList();
    kernel.signalTargets(self, Signal.SIGTERM.number);
    kernel.signalTargets(self, Signal.SIGCONT.number);
    // A pid and a mount id that cannot exist.
    kernel.signal(List.of(new ProcessId(Integer.MAX_VALUE, -1)), Signal.SIGTERM);
    Mount nothing = new Mount(-2, -2, new Device(0, 0), "/", "/proc/self", "", false, "", "", "");
    kernel.unmount(
        new Unmount(
            own.namespace(), nothing, List.of(), List.of(), false, Optional.empty(), false));
  }

  /** A search that finds nobody never gets to the code that tells holders apart. */
  private void findHoldersOfTheSystem(MountTable own) throws IOException {
    Map<Integer, Mount> mounts = new HashMap<>();
    own.mounts().stream()
        .filter(mount -> mount.point().equals("/") || mount.point().equals("/dev"))
        .filter(mount -> !mount.isLustre())
        .forEach(mount -> mounts.put(mount.id(), mount));
    kernel.holders(
        "warm-up",
        new HolderCriteria(
            mounts,
            id -> true,
            Set.of(),
            Set.of(),
            Set.of(),
            Set.of(),
            Set.of(),
            Optional.empty(),
            false),
        false);
  }
}
