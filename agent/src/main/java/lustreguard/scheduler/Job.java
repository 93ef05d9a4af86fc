package lustreguard.scheduler;

import lustreguard.record.SchedulerReport;
import lustreguard.text.Text;

/**
 * A job, as its scheduler shows it at one time.
 *
 * @param arrayId what an array's task goes by, or ""
 * @param leader the id of a heterogeneous job's first component, or ""
 * @param runs grows with each requeue; -1 if it is not known
 * @param nodes how many it has, or 0 if that is not known
 * @param command its script's path, or ""
 * @param comment what administrators have noted on it
 */
public record Job(
    String id,
    String user,
    String name,
    String arrayId,
    String leader,
    State state,
    boolean rerunnable,
    int runs,
    int nodes,
    String command,
    String comment) {

  /** The same for every scheduler. */
  public enum State {
    /** It has only been seen among the node's processes. */
    UNKNOWN,
    RUNNING,
    /** It has ended on some nodes, and how does not show until it has on all. */
    COMPLETING,
    /** The scheduler has taken a requeue, and has yet to carry it out. */
    REQUEUEING,
    /** Back in the queue, but held for the exit status that the eviction caused. */
    HELD,
    QUEUED,
    /** By its own exit, and not by anybody's order. */
    EXITED,
    /** It was cancelled, or failed with its node. */
    ENDED
  }

  public Job {
    name = Text.shorten(name, SchedulerReport.Job.LONGEST_TEXT);
  }

  /** One that the scheduler has not listed. */
  public static Job unlisted(String id, String user, String name) {
    return new Job(id, user, name, "", "", State.UNKNOWN, true, -1, 0, "", "");
  }

  /** For commands and people: one of a Slurm array's tasks has the id of the whole array. */
  public String handle() {
    if (!leader.isEmpty()) {
      return leader;
    }
    return arrayId.isEmpty() ? id : arrayId;
  }
}
