package lustreguard.linux;

import java.util.Optional;
import java.util.Set;

/**
 * A loop device in use.
 *
 * @param devices its own, and its partitions'
 * @param backingDevice what its file is on; empty if the file's server did not answer
 * @param autoclear it goes with its last user, so while it is there it has one
 */
public record LoopDevice(
    String name,
    Set<Device> devices,
    Optional<Device> backingDevice,
    String backingFile,
    boolean autoclear) {}
