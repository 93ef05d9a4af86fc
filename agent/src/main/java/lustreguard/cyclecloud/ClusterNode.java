package lustreguard.cyclecloud;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.linux.Host;
import lustreguard.scheduler.NodeIdentity;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.text.Text;
import lustreguard.time.Deadline;
import lustreguard.work.Task;
import lustreguard.work.ThreadPools;

/** What jetpack knows of this node. It is slow to ask, so it is asked ahead of need. */
public final class ClusterNode implements NodeIdentity {
  private static final String MONITORING = "cyclecloud.monitor_scheduled_events";
  private static final String OLDER_MONITORING = "cyclecloud.monitor_spot_eviction";
  private static final String ROLE = "slurm.role";
  private static final Set<String> OFF = Set.of("false", "no", "off", "0");

  private final Optional<Jetpack> jetpack;
  private final Optional<String> givenName;
  private final ThreadPools pools;
  private final Outage outage;
  private final Map<String, Optional<String>> answers = new ConcurrentHashMap<>();

  public ClusterNode(
      Optional<Jetpack> jetpack, Optional<String> givenName, ThreadPools pools, Log log) {
    this.pools = pools;
    this.jetpack = jetpack;
    this.givenName = givenName;
    outage = new Outage(log, "cannot ask jetpack about this node", "jetpack answers again");
  }

  /** Asks what has not been answered yet, and says whether all is known by the deadline. */
  public boolean learn(Deadline deadline) {
    if (jetpack.isEmpty()) {
      return true;
    }
    List<String> keys =
        Stream.concat(
                Stream.of(MONITORING, OLDER_MONITORING, ROLE),
                Arrays.stream(SchedulerKind.values()).map(SchedulerKind::jetpackNameKey))
            .filter(key -> !answers.containsKey(key))
            .toList();
    List<Task<Boolean>> questions =
        keys.stream().map(key -> pools.side().start(() -> ask(jetpack.get(), key))).toList();
    try {
      for (Task<Boolean> question : questions) {
        question.get(deadline);
      }
      outage.up();
      return true;
    } catch (Task.Overdue e) {
      return false;
    } catch (IOException e) {
      outage.down(Text.reason(e));
      return false;
    }
  }

  /** An answer that comes after the deadline is kept too. */
  private boolean ask(Jetpack installed, String key) throws IOException {
    answers.put(key, installed.config(key, pools.clock()));
    return true;
  }

  /** Whether jetpack watches the events too. Until it says otherwise, it is safer to think so. */
  public boolean isMonitored() {
    return jetpack.isPresent()
        && answer(MONITORING)
            .or(() -> answer(OLDER_MONITORING))
            .filter(value -> OFF.contains(value.toLowerCase(Locale.ROOT)))
            .isEmpty();
  }

  public String name() {
    return nameIn(SchedulerKind.SLURM);
  }

  @Override
  public String nameIn(SchedulerKind scheduler) {
    return givenName.or(() -> answer(scheduler.jetpackNameKey())).orElseGet(Host::name);
  }

  @Override
  public Optional<String> role() {
    return answer(ROLE);
  }

  private Optional<String> answer(String key) {
    return answers.getOrDefault(key, Optional.empty());
  }
}
