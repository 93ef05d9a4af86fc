package lustreguard.check;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import lustreguard.cyclecloud.ClusterNode;
import lustreguard.cyclecloud.HookScript;
import lustreguard.hooks.HookDirectory;
import lustreguard.scheduler.detection.Schedulers;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import lustreguard.work.ThreadPools;

/** Whether jetpack, the scheduler and the site's hooks can play their parts. */
public final class ClusterCheck {
  private ClusterCheck() {}

  public static List<Finding> ofJetpack(ClusterNode node, Path jetpackHome) {
    if (!node.isMonitored()) {
      return List.of(Finding.ok("jetpack", "not watching the same events, so no hooks are needed"));
    }
    List<Finding> missing =
        HookScript.all(jetpackHome).stream()
            .filter(script -> !script.isInPlace())
            .map(
                script ->
                    Finding.problem(
                        "jetpack",
                        script.file()
                            + " does not call the agent, so jetpack may approve an event before the release",
                        "the running agent repairs it within 10 s; if not, journalctl -u lustre-guard says why"))
            .toList();
    return missing.isEmpty() ? List.of(Finding.ok("jetpack", "the hooks are in place")) : missing;
  }

  public static List<Finding> ofScheduler(Schedulers schedulers, Clock clock) {
    try {
      return List.of(
          schedulers
              .inspect(clock.afterMillis(5000))
              .map(
                  found ->
                      found.getValue().isEmpty()
                          ? Finding.ok(
                              "scheduler", Text.label(found.getKey()) + "'s commands are there")
                          : Finding.problem(
                              "scheduler",
                              "cannot find "
                                  + String.join(" or ", found.getValue())
                                  + ", so "
                                  + Text.label(found.getKey())
                                  + "'s jobs would fail instead of being requeued",
                              "install the scheduler's client commands, put them on the service's PATH, or set scheduler = none"))
              .orElse(Finding.ok("scheduler", "none runs jobs on this node")));
    } catch (IOException e) {
      return List.of(
          Finding.problem(
              "scheduler",
              "cannot look for its commands: " + Text.reason(e),
              "check the file system that they are on"));
    }
  }

  public static List<Finding> ofSiteHooks(HookDirectory hooks, ThreadPools pools) {
    return pools
        .side()
        .start(hooks::refusals)
        .result(pools.clock().afterMillis(5000))
        .orElse(List.of("they cannot be listed"))
        .stream()
        .map(
            refusal ->
                Finding.warning(
                    "hooks",
                    "would not run " + refusal,
                    "make it executable, and writable by root alone, with every directory above it"))
        .toList();
  }
}
