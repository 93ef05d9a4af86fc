package lustreguard.lustre;

import java.util.Optional;

/** The files of one target that the agent reads singly, or writes. */
public enum Parameter {
  /** Includes what is on its way to the server. */
  UNWRITTEN_BYTES(false, "cur_dirty_bytes"),
  /** 0 discards the unwritten data and the locks, and tells the server nothing. 1 reconnects. */
  ACTIVE(false, "active"),
  RPCS_IN_FLIGHT(false, "max_rpcs_in_flight"),
  /** Never lock_count: to read that while the client is being torn down panics the kernel. */
  LOCKED_OBJECTS(true, "resource_count"),
  /** In milliseconds. */
  LOCK_AGE(true, "lru_max_age"),
  /** The seconds between the scans for locks of that age. */
  LOCK_SCAN_PERIOD(true, "pool/recalc_period"),
  /** From 2.17. Its default, LFRU, keeps much-used locks whatever their age. */
  LOCK_POLICY(true, "lock_cache_policy");

  final boolean isOfLocks;
  final String file;

  Parameter(boolean isOfLocks, String file) {
    this.isOfLocks = isOfLocks;
    this.file = file;
  }

  /** -1 unless it was read, and is a number. */
  public static long number(Optional<String> value) {
    String text = value.orElse("");
    boolean isNumber =
        !text.isEmpty() && text.length() <= 18 && text.chars().allMatch(Character::isDigit);
    return isNumber ? Long.parseLong(text) : -1;
  }
}
