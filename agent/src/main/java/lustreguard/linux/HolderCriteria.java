package lustreguard.linux;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;

/**
 * What a search for holders looks for. A mount that some namespace lists is judged by its id; a
 * detached one, which none lists, by its device. The kernel reuses ids at once, so one only says
 * where to look closer.
 *
 * @param mounts the listed mounts that keep the file system alive, by id
 * @param listed whether any namespace lists a mount with that id
 * @param detachedIds mounts that were listed a moment ago, for which the device does not tell
 * @param devices the devices that belong to this file system, or rest on it, and to no other
 * @param sharedDevices those that a spared file system has too
 * @param loops the loop devices that rest on it
 * @param deviceDirectories the mounts in which those can be opened
 * @param unseenLustre for a client whose device was never seen: those that it cannot be
 * @param anyFuse whether a holder could be serving a FUSE mount
 */
public record HolderCriteria(
    Map<Integer, Mount> mounts,
    IntPredicate listed,
    Set<Integer> detachedIds,
    Set<Device> devices,
    Set<Device> sharedDevices,
    Set<Device> loops,
    Set<Integer> deviceDirectories,
    Optional<Set<Device>> unseenLustre,
    boolean anyFuse) {}
