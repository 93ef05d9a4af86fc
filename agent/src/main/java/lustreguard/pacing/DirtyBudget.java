package lustreguard.pacing;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import lustreguard.lustre.Parameter;
import lustreguard.lustre.Target;
import lustreguard.tuning.Tunable;

/**
 * The node's budget of unwritten data on one file system, and how it is shared out.
 *
 * @param busy the targets that have been written to just now
 * @param probed lower limits in MiB, by target
 * @param window for the busy OSTs
 * @param idleWindow for the others
 */
record DirtyBudget(
    long bytes,
    List<String> targets,
    Set<String> busy,
    Map<String, Long> probed,
    OptionalLong window,
    OptionalLong idleWindow) {
  // Lustre's default window, which lets a job that moves on to another OST keep its speed.
  private static final long ENOUGH_TO_START = 8 * Target.USUAL_RPC_BYTES;
  // Never 0, which can end a job with SIGBUS, and enough for a DrainProbe to halve.
  private static final long LEAST_MEBIBYTES = 2;

  Map<Tunable, String> limits() {
    long osts = Math.max(1, targets.stream().filter(Target::isOst).count());
    long idle = Math.max(bytes / osts, Math.min(ENOUGH_TO_START, bytes / 4));
    Map<Tunable, String> limits = new LinkedHashMap<>();
    for (String target : targets) {
      boolean isBusy = busy.contains(target);
      long share = Math.max(LEAST_MEBIBYTES, (isBusy ? bytes / busy.size() : idle) >> 20);
      limits.put(
          new Tunable(target, Parameter.MAX_DIRTY_MB),
          Long.toString(Math.min(share, probed.getOrDefault(target, share))));
      // An MDT's window also limits the lookups and opens that run at once.
      if (Target.isOst(target)) {
        (isBusy ? window : idleWindow)
            .ifPresent(
                rpcs ->
                    limits.put(new Tunable(target, Parameter.RPCS_IN_FLIGHT), Long.toString(rpcs)));
      }
    }
    return limits;
  }
}
