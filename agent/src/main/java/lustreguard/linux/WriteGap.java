package lustreguard.linux;

/** Why a file that was written may be missing from those that the agent knows. */
public enum WriteGap {
  /** The kernel lacks fanotify, the mount could not be marked, or this process watches nothing. */
  UNWATCHED,
  /** What was written before the watch began may still be unwritten. */
  LATE_START,
  /** The kernel's queue was full. */
  OVERFLOW,
  /** There were more files than the agent remembers. */
  CUT
}
