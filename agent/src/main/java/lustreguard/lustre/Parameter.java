package lustreguard.lustre;

import java.util.Optional;

/** The files of a client that the agent reads singly, or writes. state-dir has these names. */
public enum Parameter {
  /** Includes what is on its way to the server. */
  UNWRITTEN_BYTES(Place.TARGET, "cur_dirty_bytes"),
  /** 0 discards the unwritten data and the locks, and tells the server nothing. 1 reconnects. */
  ACTIVE(Place.TARGET, "active"),
  /** Each write of it, and each connect, raises {@link #MAX_DIRTY_MB} to fill that many RPCs. */
  RPCS_IN_FLIGHT(Place.TARGET, "max_rpcs_in_flight"),
  PAGES_PER_RPC(Place.TARGET_IN_ANY_TREE, "max_pages_per_rpc"),
  /** A writer waits for room below it. With 0, a write through a memory map can get SIGBUS. */
  MAX_DIRTY_MB(Place.TARGET_IN_ANY_TREE, "max_dirty_mb"),
  /** Its first line is "used_mb: N". To write a number drops clean pages down to that. */
  CACHED_MB(Place.TARGET_IN_ANY_TREE, "osc_cached_mb"),
  /** Never lock_count: to read that while the client is being torn down panics the kernel. */
  LOCKED_OBJECTS(Place.LOCKS, "resource_count"),
  /** In milliseconds. */
  LOCK_AGE(Place.LOCKS, "lru_max_age"),
  /** The seconds between the scans for locks of that age. */
  LOCK_SCAN_PERIOD(Place.LOCKS, "pool/recalc_period"),
  /** After 2.17.0. Its default, LFRU, keeps much-used locks whatever their age. */
  LOCK_POLICY(Place.LOCKS, "lock_cache_policy"),
  /** From 2.16, and of a whole client: the seconds for which an unused statahead thread stays. */
  STATAHEAD_TIMEOUT(Place.CLIENT, "statahead_timeout");

  /** The directory that the file is in. */
  enum Place {
    TARGET,
    /** In /sys, /proc or debugfs, by the version. */
    TARGET_IN_ANY_TREE,
    LOCKS,
    CLIENT
  }

  final Place place;
  final String file;

  Parameter(Place place, String file) {
    this.place = place;
    this.file = file;
  }

  /** -1 unless it was read, and is a number. */
  public static long number(Optional<String> value) {
    return number(value.orElse(""));
  }

  /** -1 unless it is a number. */
  public static long number(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return -1;
      }
    }
    return text.isEmpty() || text.length() > 18 ? -1 : Long.parseLong(text);
  }
}
