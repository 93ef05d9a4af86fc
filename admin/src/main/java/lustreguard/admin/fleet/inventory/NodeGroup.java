package lustreguard.admin.fleet.inventory;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A scale set with its instances, or a single VM.
 *
 * @param tags null if it is not CycleCloud's
 * @param model what the instances that the set itself creates get. A single VM has none. CycleCloud
 *     creates a flexible set's members itself, and ignores that set's model.
 * @param complete false if the instances could not be listed
 */
public record NodeGroup(
    String id,
    String name,
    Kind kind,
    @Nullable CycleTags tags,
    @Nullable Model model,
    Deletion deletion,
    List<Node> nodes,
    boolean complete) {

  public enum Kind {
    UNIFORM,
    FLEXIBLE,
    SINGLE_VM
  }

  /** Whether a delete skips the guest's shutdown. */
  public enum Deletion {
    ORDINARY,
    /** By the scale set's scale-in policy. */
    FORCED,
    /** A VM goes with all its disks, and Azure may force such a delete unless it is told not to. */
    MAYBE_FORCED,
    /** The scale set could not be read. */
    UNKNOWN
  }

  public record Model(boolean spot, Notification notification) {}

  public String resourceGroup() {
    return ResourceIds.group(id);
  }
}
