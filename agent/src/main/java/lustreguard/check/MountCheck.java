package lustreguard.check;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import lustreguard.inventory.FileSystem;
import lustreguard.inventory.Inventory;
import lustreguard.inventory.InventoryReader;
import lustreguard.inventory.Selection;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.lustre.Client;
import lustreguard.lustre.Target;
import lustreguard.node.Kernel;
import lustreguard.record.ReleaseReport;
import lustreguard.state.Progress;
import lustreguard.state.SavedState;
import lustreguard.text.Text;
import lustreguard.work.ThreadPools;

/** Whether there is something to guard, and whether its release could be proved. */
public record MountCheck(
    Kernel kernel, SavedState saved, Selection selection, Path agentHome, ThreadPools pools) {
  private static final String RESTORE = "if the VM is staying, run lustre-guard restore";

  public List<Finding> run() throws IOException {
    // As at the start of a release.
    Inventory inventory =
        InventoryReader.take(
            kernel,
            selection,
            InventoryReader.Memory.inherited(saved),
            new Inventory.Scope(true, Optional.of(List.of()), List.of()));
    MountTable own = inventory.tables().own();
    List<Finding> findings = new ArrayList<>(released(own));
    boolean wasReleased = !findings.isEmpty();
    for (String unknown : inventory.unknown()) {
      findings.add(
          Finding.problem(
              "mount",
              unknown + ", so no release can be proved",
              "run the agent on the host, as root, with /sys mounted"));
    }
    List<FileSystem> guarded = inventory.guarded();
    for (FileSystem fileSystem : guarded) {
      boolean mounted = own.mounts().stream().anyMatch(fileSystem::resembles);
      findings.add(
          mounted
              ? Finding.ok(
                  "mount",
                  "guarding "
                      + fileSystem.label()
                      + " ("
                      + fileSystem.type()
                      + ", "
                      + fileSystem.source()
                      + ")")
              : Finding.warning(
                  "mount",
                  fileSystem.label() + " is unmounted, but still held in the kernel",
                  "lustre-guard release --dry-run lists its holders"));
      if (fileSystem.isLustre() && inventory.unknown().isEmpty()) {
        findings.addAll(targets(fileSystem));
      }
    }
    findings.addAll(unguarded(own, guarded));
    for (String point : selection.mounts()) {
      if (own.at(kernel.resolve(own, point)).filter(mount -> !mount.isAutomount()).isEmpty()) {
        findings.add(
            Finding.problem(
                "mount", point + " is not mounted", "mount it, or correct the mount setting"));
      }
    }
    if (guarded.isEmpty() && selection.mounts().isEmpty() && !wasReleased) {
      findings.add(
          Finding.problem(
              "mount",
              "no Lustre file system is mounted, or all are ignored",
              "run mount on its mount point, and check amlfs.mgs_ip and the cluster-init log"));
    }
    if (selection.covers(agentHome.toString(), own)) {
      findings.add(
          Finding.problem(
              "mount",
              "the agent's own files, in " + agentHome + ", would hold a guarded file system",
              "install it on a local disk"));
    }
    return findings;
  }

  /** Other clients would wait for the locks on these. */
  private List<Finding> unguarded(MountTable own, List<FileSystem> guarded) {
    List<Mount> ignored =
        selection.ignored().stream()
            .flatMap(point -> own.at(kernel.resolve(own, point)).stream())
            .toList();
    return own.mounts().stream()
        .filter(mount -> mount.isLustre() && Client.nameIn(mount.source()).isPresent())
        .filter(mount -> guarded.stream().noneMatch(fileSystem -> fileSystem.resembles(mount)))
        .map(
            mount ->
                ignored.stream().anyMatch(mount::isSameFileSystem)
                    ? Finding.warning(
                        "mount",
                        mount.point() + " is Lustre, but ignore-mount leaves it unreleased",
                        "remove that setting, unless something else releases it")
                    : Finding.problem(
                        "mount",
                        mount.point() + " is Lustre, but the mount setting leaves it out",
                        "add it, or remove the setting so that every Lustre mount is guarded"))
        .toList();
  }

  private List<Finding> released(MountTable own) {
    Optional<ReleaseReport> release =
        saved
            .progress()
            .map(Progress::report)
            .filter(report -> !report.fileSystems().isEmpty() || report.scheduler().closed());
    if (release.isPresent()) {
      return List.of(
          Finding.problem(
              "release",
              "this node was released for "
                  + release.get().event().label()
                  + ", but is still alive: "
                  + release.get().summary(),
              RESTORE));
    }
    return own.mounts().stream()
        .filter(Mount::isSeal)
        .map(seal -> Finding.problem("release", seal.point() + " is sealed by a release", RESTORE))
        .toList();
  }

  private List<Finding> targets(FileSystem fileSystem) throws IOException {
    List<String> names =
        fileSystem.clientsAmong(kernel.lustreClients()).stream()
            .flatMap(client -> client.targets().stream())
            .toList();
    if (names.isEmpty()) {
      return List.of(
          Finding.problem(
              "targets",
              "/sys/fs/lustre shows no client for "
                  + fileSystem.label()
                  + ", so its release cannot be proved",
              "run the agent on the host, with /sys mounted"));
    }
    List<Target> targets =
        pools
            .side()
            .start(() -> names.stream().map(kernel::lustreTarget).toList())
            .result(pools.clock().afterMillis(5000))
            .orElse(List.of());
    List<Finding> troubles =
        targets.stream()
            .flatMap(target -> target.trouble().stream())
            .distinct()
            .map(
                trouble ->
                    Finding.problem(
                        "targets",
                        trouble + ", so data for it cannot be flushed",
                        "check the file system's health in Azure, and the network to its servers"))
            .toList();
    if (!troubles.isEmpty()) {
      return troubles;
    }
    return List.of(
        targets.isEmpty() || targets.stream().anyMatch(target -> target.state().isEmpty())
            ? Finding.warning(
                "targets",
                "the state of " + fileSystem.label() + "'s connections cannot be read",
                "mount -t debugfs none /sys/kernel/debug")
            : Finding.ok(
                "targets",
                fileSystem.label()
                    + " is connected to its "
                    + Text.count(targets.size(), "target")));
  }
}
