package lustreguard.daemon;

import java.time.Duration;
import java.util.Optional;
import lustreguard.cyclecloud.ClusterNode;
import lustreguard.cyclecloud.OtherProjectsHooks;
import lustreguard.eviction.HookApproval;
import lustreguard.journal.Log;
import lustreguard.state.Evicting;
import lustreguard.state.Saver;
import lustreguard.state.Store;
import lustreguard.time.Clock;
import lustreguard.time.Wakeup;
import lustreguard.work.Workers;

/** A hook's own agent, for when the service is dead. It leaves the acknowledgement to jetpack. */
public record HookFallback(
    RunningAgent agent,
    ClusterNode node,
    Store store,
    Optional<String> vmName,
    Duration pollInterval,
    Clock clock,
    Log log)
    implements AutoCloseable {
  private static final Duration JETPACK_PATIENCE = Duration.ofSeconds(1);

  public void start(OtherProjectsHooks others) {
    agent.startTuning();
    NodeLookup lookup = new NodeLookup(agent, clock, log);
    lookup.learnName(vmName);
    lookup.learnNode(node, clock.after(JETPACK_PATIENCE));
    if (others.exist()) {
      agent.otherHooksBegan();
      Workers.spawn(
          "others-hooks",
          () -> {
            others.await();
            agent.otherHooksEnded();
          });
    }
    Workers.spawn("decisions", agent::keepTime);
    Workers.spawn("poller", () -> agent.poller().run(pollInterval, () -> {}));
  }

  public HookApproval.Answer answer(String eventType) {
    HookApproval.Answer answer = agent.awaitAnswer(agent.beginHook(eventType));
    if (answer.approved()) {
      // For the service, when it is back. A dead disk must not hold up the approval.
      Wakeup written = new Wakeup();
      Workers.spawn(
          "save-approval",
          () -> {
            store.write(Evicting.FILE, Evicting.MAY_BE_TAKEN);
            written.signal();
          });
      written.await(clock.after(Saver.PATIENCE));
    }
    return answer;
  }

  @Override
  public void close() {
    agent.close();
  }
}
