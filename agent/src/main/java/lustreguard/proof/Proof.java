package lustreguard.proof;

import java.util.List;
import java.util.function.Predicate;
import lustreguard.lustre.Target;
import lustreguard.record.Outcome;
import lustreguard.time.Moment;

/** The evidence that one file system has left the kernel. With no reading, it has not. */
public interface Proof {
  void saw(Presence presence, Moment now);

  default void sawTargets(List<Target> targets, Moment now) {}

  /** A drop of the target's locks has returned, and left none. */
  default void sawWithoutLocks(String target) {}

  /** The holders are gone, so only the locks that are given back from now on count. */
  default void beginLastFlush() {}

  /** From here on a healthy target leaves its connected state too, as it disconnects. */
  default void beginUnmount() {}

  /** Whether unwritten data has been given up, or is about to be. */
  default void noteLoss(boolean isLost) {}

  boolean isGone();

  /** Whether its teardown is known to have begun, so that killing more would not help. */
  boolean isTearingDown();

  default List<String> targetNames() {
    return List.of();
  }

  Outcome outcome();

  /**
   * Why the outcome falls short. Takes the targets that have yet to answer a drop of their locks.
   */
  default List<String> reasons(Predicate<String> isSilent) {
    return List.of();
  }

  /** What will keep the outcome from {@code released}, even once it is gone. */
  default List<String> doubts() {
    return List.of();
  }
}
