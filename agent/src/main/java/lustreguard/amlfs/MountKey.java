package lustreguard.amlfs;

import java.util.Locale;

/** The keys that describe one file system, in the order in which they are read. */
public enum MountKey {
  MGS_IP("the MGS's address, its NIDs or the portal's mount command, or none"),
  MOUNT_POINT("an absolute path, such as /lustre"),
  SUBDIRECTORY("a path inside the file system"),
  MOUNT_OPTIONS("a list of options, such as \"noatime,flock\"");

  final String expected;

  MountKey(String expected) {
    this.expected = expected;
  }

  /** The group is "amlfs", or "amlfs.NAME" for a further file system. */
  public String in(String group) {
    return group + "." + name().toLowerCase(Locale.ROOT);
  }
}
