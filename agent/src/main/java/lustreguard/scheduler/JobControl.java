package lustreguard.scheduler;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import lustreguard.journal.Log;
import lustreguard.linux.ProcessId;
import lustreguard.time.GracePeriod;

/**
 * What a release asks of the scheduler, in the order that it asks. None of it fails: a problem is a
 * warning, and shows in the result. Each call gives the scheduler {@link Schedulers#LIMIT}. The
 * defaults suit a node without jobs.
 */
@FunctionalInterface
public interface JobControl {
  JobControl NONE = (why, log) -> Workload.NONE;

  /** Closes the node to new jobs, and finds those that are on it. Nothing is signalled. */
  Workload close(Interruption why, Log log);

  /** How long a job has after its warning, if the notice allows. */
  default GracePeriod checkpointTime() {
    return GracePeriod.fixed(Duration.ZERO);
  }

  /**
   * Keeps the scheduler from taking the exit of a job that is to be warned for its end.
   *
   * @param longest the most that the warning can last
   */
  default Workload prepareWarning(Workload workload, Duration longest, Log log) {
    return workload;
  }

  /** A job whose warning could not be sent has none in the result. */
  default Workload warn(Workload workload, Log log) {
    return workload;
  }

  /**
   * The ids of those of these jobs, whose scripts are on other nodes, that are known to have ended.
   */
  default Set<String> thoseEnded(List<ListedJob> jobs) {
    return Set.of();
  }

  /**
   * As {@link #handOver}, for these jobs alone, while others are still saving on their warning. One
   * that is not among the result's {@link Workload#early} must wait for the rest.
   */
  default Workload handOverEarly(Workload workload, Set<String> jobs, Log log) {
    return workload;
  }

  /** Has the jobs requeued, if they are to be. The scheduler may then signal them. */
  default Workload handOver(Workload workload, Interruption why, Log log) {
    return workload.at(Workload.Stage.HANDED_OVER);
  }

  /** Tries again what the scheduler has not answered, and says nothing if it still does not. */
  default Workload followUp(Workload workload, Interruption why, Log log) {
    return workload;
  }

  /** Lets these steps' daemons see that their processes have ended. */
  default void letGo(Predicate<ProcessId> daemons) {}

  /** Closes the node again if something has opened it. */
  default void keepClosed(Interruption why, Log log) {}
}
