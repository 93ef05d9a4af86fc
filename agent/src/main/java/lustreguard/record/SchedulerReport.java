package lustreguard.record;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * What came of telling the scheduler.
 *
 * @param name the scheduler's, or "none"
 * @param closed whether the node now takes no new jobs
 * @param note why not, or what else an administrator should know
 */
public record SchedulerReport(String name, boolean closed, String note, List<Job> jobs) {
  public static final SchedulerReport NONE = skipped("none", "");

  /**
   * A job that was running on the node. What is not known is "".
   *
   * @param requeued the scheduler has said so
   * @param name its owner's choice, so any text
   * @param arrayId what an array's task goes by: "12_3", "12[3].server" or "12.3"
   * @param warning the signal that it asked for and was sent, such as "B:USR1"
   * @param fate a {@link SaveFate}'s label, once the end of its processes here has been seen
   * @param successor the id of the job that it submitted on its signal, in place of a requeue
   * @param ranMs since its oldest process on this node began; null if that is not known
   * @param nodes how many it had; null likewise
   */
  public record Job(
      String id,
      boolean requeued,
      String user,
      String name,
      String arrayId,
      String warning,
      String fate,
      String successor,
      @Nullable Long ranMs,
      @Nullable Integer nodes) {
    public static final int LONGEST_TEXT = 200;

    public Job(
        String id,
        boolean requeued,
        @Nullable String user,
        @Nullable String name,
        @Nullable String arrayId,
        @Nullable String warning,
        @Nullable String fate,
        @Nullable String successor,
        @Nullable Long ranMs,
        @Nullable Integer nodes) {
      this.id = requireNonNull(id);
      this.requeued = requeued;
      this.user = bounded(user);
      this.name = bounded(name);
      this.arrayId = bounded(arrayId);
      this.warning = bounded(warning);
      this.fate = bounded(fate);
      this.successor = bounded(successor);
      this.ranMs = ranMs;
      this.nodes = nodes;
    }

    public Job(
        String id, boolean requeued, String user, String name, String arrayId, String warning) {
      this(id, requeued, user, name, arrayId, warning, "", "", null, null);
    }

    public Job(String id, boolean requeued) {
      this(id, requeued, "", "", "", "");
    }

    public boolean has(SaveFate seen) {
      return fate.equals(seen.label());
    }

    /** What its owner calls it. */
    public String label() {
      return arrayId.isEmpty() ? id : arrayId;
    }

    private static String bounded(@Nullable String text) {
      return Text.shorten(requireNonNullElse(text, ""), LONGEST_TEXT);
    }
  }

  public SchedulerReport {
    requireNonNull(name);
    jobs = List.copyOf(jobs);
  }

  public static SchedulerReport skipped(String scheduler, String note) {
    return new SchedulerReport(scheduler, false, note, List.of());
  }
}
