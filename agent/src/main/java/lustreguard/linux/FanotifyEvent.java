package lustreguard.linux;

import org.jspecify.annotations.Nullable;

/**
 * What one process did to one name. The kernel merges it into an earlier event of theirs that is
 * still queued, so the mask may have several bits, and their order is not known.
 *
 * @param directory null for an event that is about the file itself
 * @param file null for a change to a directory's entries before Linux 5.17
 */
record FanotifyEvent(
    long mask, int pid, @Nullable FileHandle directory, String name, @Nullable FileHandle file) {
  static final long CLOSE_WRITE = 0x8;
  static final long MOVED_FROM = 0x40;
  static final long MOVED_TO = 0x80;
  static final long CREATE = 0x100;
  static final long DELETE = 0x200;
  static final long DELETE_SELF = 0x400;
  static final long MOVE_SELF = 0x800;
  static final long Q_OVERFLOW = 0x4000;
  static final long ONDIR = 0x40000000;

  boolean has(long bits) {
    return (mask & bits) != 0;
  }
}
