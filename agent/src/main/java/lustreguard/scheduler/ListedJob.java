package lustreguard.scheduler;

import lustreguard.record.Closure;
import lustreguard.text.Text;

/**
 * A job on this node, and what has become of it.
 *
 * @param restarts how often it had been requeued before, or -1 if that is not known
 * @param nodes how many it has, or 0 if that is not known
 * @param warning as {@link Warning} writes it, or ""
 * @param signalled whether the scheduler sends it a SIGTERM of its own
 */
public record ListedJob(
    String id,
    String user,
    String name,
    String arrayId,
    int restarts,
    int nodes,
    String warning,
    boolean signalled,
    Fate fate) {

  /** What the scheduler has said of it. */
  public enum Fate {
    LEFT_RUNNING("not requeued"),
    UNCONFIRMED("not answered for yet"),
    NOT_REQUEUED("not requeued"),
    REQUEUED("requeued");

    final String words;

    Fate(String words) {
      this.words = words;
    }
  }

  public ListedJob {
    name = Text.shorten(name, Closure.Job.LONGEST_TEXT);
  }

  public static ListedJob of(String id, String user, String name, String arrayId) {
    return new ListedJob(id, user, name, arrayId, -1, 0, "", false, Fate.LEFT_RUNNING);
  }

  public ListedJob withWarning(String other) {
    return new ListedJob(id, user, name, arrayId, restarts, nodes, other, signalled, fate);
  }

  public ListedJob withFate(Fate other, boolean isSignalled) {
    return new ListedJob(id, user, name, arrayId, restarts, nodes, warning, isSignalled, other);
  }

  ListedJob unanswered() {
    return fate == Fate.UNCONFIRMED ? withFate(Fate.NOT_REQUEUED, signalled) : this;
  }

  /** With the scheduler's word on whose it is. */
  ListedJob describedAs(ListedJob listed) {
    return new ListedJob(
        id, listed.user, listed.name, listed.arrayId, restarts, nodes, warning, signalled, fate);
  }

  public boolean isRequeued() {
    return fate == Fate.REQUEUED;
  }

  public boolean hasWarning() {
    return !warning.isEmpty();
  }

  /** The number of its warning's signal, or 0. */
  public int warningSignal() {
    return Warning.parse(warning).map(Warning::signal).orElse(0);
  }

  /** For commands: one of a Slurm array's tasks has the id that also means the whole array. */
  String handle() {
    return arrayId.isEmpty() ? id : arrayId;
  }
}
