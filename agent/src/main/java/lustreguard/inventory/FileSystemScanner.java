package lustreguard.inventory;

import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.linux.Liveness;
import lustreguard.linux.MountTable;
import lustreguard.linux.OtherNamespaces;
import lustreguard.linux.ProcessId;
import lustreguard.linux.Superblocks;
import lustreguard.node.Holders;
import lustreguard.node.Kernel;

/** Looks at one file system. It changes nothing, and runs on a worker. */
public final class FileSystemScanner {
  /**
   * What to look at.
   *
   * @param others as they were read a moment ago, or empty to read them now
   * @param last the last look, if there has been one
   * @param victims the processes to ask after
   */
  public record Request(
      FileSystem fileSystem,
      Optional<OtherNamespaces> others,
      Optional<HolderScan> last,
      List<ProcessId> victims,
      boolean marksSlurmJobs) {
    /** With nothing known beforehand. */
    public static Request first(FileSystem fileSystem) {
      return new Request(fileSystem, Optional.empty(), Optional.empty(), List.of(), false);
    }
  }

  private FileSystemScanner() {}

  public static HolderScan look(Kernel kernel, Request request) throws IOException {
    FileSystem fileSystem = request.fileSystem();
    MountTable own = kernel.ownMounts();
    MountTables tables =
        new MountTables(
            own,
            request.others().isPresent()
                ? request.others().get()
                : kernel.otherMounts(own, fileSystem::concerns));
    Set<String> elsewhere =
        request.last().map(last -> last.graph().overlaysElsewhere()).orElse(Set.of());
    MountGraph graph =
        new MountGraph(
            fileSystem, tables, kernel.loops(), new OverlayLayers(kernel, own), elsewhere);
    Set<Integer> heldBefore = request.last().map(HolderScan::watchedMountIds).orElse(Set.of());
    Holders holders =
        kernel.holders(
            fileSystem.key(),
            HolderCriteriaBuilder.of(graph, heldBefore),
            request.marksSlurmJobs());
    Map<ProcessId, Liveness> lingering = new LinkedHashMap<>();
    for (ProcessId victim : request.victims()) {
      Liveness liveness =
          holders.mayBeAlive().test(victim.pid()) ? kernel.liveness(victim) : Liveness.GONE;
      if (liveness != Liveness.GONE) {
        lingering.put(victim, liveness);
      }
    }
    Set<Integer> watched = new HashSet<>(holders.heldMountIds());
    if (!holders.unread().isEmpty()) {
      watched.addAll(heldBefore);
      graph.members().forEach(mount -> watched.add(mount.id()));
    }
    // Asked last: only while it is still there is its device number surely its own.
    return !fileSystem.isLustre() && hasEnded(kernel, fileSystem, tables)
        ? new HolderScan(graph, List.of(), Holders.NONE, lingering, Set.of(), true)
        : new HolderScan(graph, graph.outermost(), holders, lingering, watched, false);
  }

  /** For types other than Lustre. */
  public static boolean hasEnded(Kernel kernel, FileSystem fileSystem) throws IOException {
    return fileSystem.watch() == Superblocks.UNWATCHED
        ? hasEnded(kernel, fileSystem, MountTables.ownOnly(kernel.ownMounts()))
        : kernel.hasEnded(fileSystem.watch(), fileSystem.device().orElseThrow());
  }

  static boolean hasEnded(Kernel kernel, FileSystem fileSystem, MountTables tables) {
    return fileSystem.hasLostItsNumber(tables)
        || kernel.hasEnded(fileSystem.watch(), fileSystem.device().orElseThrow());
  }
}
