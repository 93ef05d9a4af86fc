package lustreguard.linux;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The freezer of cgroup v1, with which Slurm suspends a job and Docker pauses a container. Unlike
 * that of v2, it keeps even a killed process from exiting.
 */
public final class Freezer {
  private final List<Mount> hierarchies;

  public Freezer(MountTable own) {
    hierarchies =
        own.mounts().stream()
            .filter(mount -> mount.type().equals("cgroup") && hasFreezer(mount.superOptions()))
            .toList();
  }

  private static boolean hasFreezer(String controllers) {
    return List.of(controllers.split(",")).contains("freezer");
  }

  /** Moves it to the nearest group that is not frozen, so that the rest of its own stay frozen. */
  public boolean thaw(ProcessId process) throws IOException {
    for (Mount hierarchy : hierarchies) {
      Path top = Path.of(hierarchy.point());
      Path own = groupOf(process, hierarchy).orElse(top);
      Path group = own;
      while (!group.equals(top) && isFrozen(group)) {
        group = requireNonNull(group.getParent());
      }
      if (!group.equals(own) && !isFrozen(group) && Processes.liveness(process) != Liveness.GONE) {
        Fd.CWD.write(group + "/cgroup.procs", Integer.toString(process.pid()));
        return true;
      }
    }
    return false;
  }

  private static Optional<Path> groupOf(ProcessId process, Mount hierarchy) {
    return Processes.controlGroups(process.pid())
        .lines()
        .map(line -> line.split(":", 3))
        .filter(fields -> fields.length == 3 && hasFreezer(fields[1]))
        .map(fields -> fields[2])
        .filter(group -> Mount.isWithin(group, hierarchy.root()) && !group.startsWith("/.."))
        .map(group -> Path.of(hierarchy.point(), group.substring(hierarchy.root().length())))
        .findFirst();
  }

  /** The root group has no state. */
  private static boolean isFrozen(Path group) {
    try {
      return !Files.readString(group.resolve("freezer.state")).startsWith("THAWED");
    } catch (IOException none) {
      return false;
    }
  }
}
