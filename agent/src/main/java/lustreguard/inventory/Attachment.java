package lustreguard.inventory;

import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.linux.Namespace;

/** A mount, in the namespace that has it. */
public record Attachment(MountTable table, Mount mount) {
  public Namespace namespace() {
    return table.namespace();
  }

  /** The same for the same mount in a later snapshot. */
  public String key() {
    return namespace().name() + " " + mount.id() + " " + mount.device();
  }

  public String describe() {
    return mount.point() + (namespace().isOwn() ? "" : " in namespace " + namespace().name());
  }
}
