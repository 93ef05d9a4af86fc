package lustreguard.inventory;

import java.util.List;
import java.util.Map;
import java.util.Set;
import lustreguard.linux.Liveness;
import lustreguard.linux.ProcessId;
import lustreguard.node.Holders;

/**
 * One look at a file system and its holders.
 *
 * @param attachments what to unmount
 * @param lingering those of the processes asked about that have not ended
 * @param watchedMountIds the mounts that the next look must know even if they are detached by then
 * @param ended for types other than Lustre: it has left the kernel
 */
public record HolderScan(
    MountGraph graph,
    List<Attachment> attachments,
    Holders holders,
    Map<ProcessId, Liveness> lingering,
    Set<Integer> watchedMountIds,
    boolean ended) {}
