package lustreguard.daemon;

import java.time.Duration;
import java.util.Optional;
import lustreguard.cyclecloud.ClusterNode;
import lustreguard.eviction.HookApproval;
import lustreguard.journal.Log;
import lustreguard.time.Clock;
import lustreguard.work.Workers;

/** A hook's own agent, for when the service is dead. It leaves the acknowledgement to jetpack. */
public record HookFallback(
    RunningAgent agent,
    ClusterNode node,
    Optional<String> vmName,
    Duration pollInterval,
    Clock clock,
    Log log) {
  private static final Duration JETPACK_PATIENCE = Duration.ofSeconds(1);

  public HookApproval.Answer answer(String eventType) {
    Chores chores = new Chores(agent, clock, log);
    chores.learnName(vmName);
    chores.learnNode(node, clock.after(JETPACK_PATIENCE));
    HookApproval approval = agent.beginHook(eventType);
    Workers.spawn("poller", () -> agent.poller().run(pollInterval, () -> {}));
    try {
      return agent.awaitAnswer(approval);
    } finally {
      agent.close();
    }
  }
}
