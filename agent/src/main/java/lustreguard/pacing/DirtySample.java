package lustreguard.pacing;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import lustreguard.lustre.Target;
import lustreguard.lustre.WriteStats;
import lustreguard.time.Moment;

/**
 * What one file system had unwritten at one moment.
 *
 * @param dirty by target, without those that had nothing
 * @param written by all its targets; empty if that was not read, or debugfs is closed
 * @param counted how many targets gave a figure
 */
public record DirtySample(
    Moment at, Map<String, Dirty> dirty, Optional<WriteStats> written, int counted) {
  /**
   * One target's.
   *
   * @param limit in bytes, as sysfs had it
   */
  public record Dirty(long bytes, long limit) {
    /** A writer is waiting for room, or the next one will. */
    boolean isFull() {
      return bytes >= limit;
    }

    boolean isNearlyFull() {
      return bytes >= limit - limit / 4;
    }

    /** It has enough to keep the link busy, unless its pages are scattered. */
    boolean isBacklog() {
      return bytes >= 2 * Target.USUAL_RPC_BYTES || isNearlyFull();
    }
  }

  public long total() {
    long total = 0;
    for (Dirty one : dirty.values()) {
      total += one.bytes();
    }
    return total;
  }

  long bytesOf(String target) {
    Dirty own = dirty.get(target);
    return own == null ? 0 : own.bytes();
  }

  boolean isFull() {
    return dirty.values().stream().anyMatch(Dirty::isFull);
  }

  boolean isNearlyFull() {
    return dirty.values().stream().anyMatch(Dirty::isNearlyFull);
  }

  List<String> backlogged() {
    return dirty.entrySet().stream()
        .filter(one -> one.getValue().isBacklog())
        .map(Map.Entry::getKey)
        .toList();
  }
}
