package lustreguard.daemon;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import lustreguard.inventory.FileSystem;
import lustreguard.node.Kernel;
import lustreguard.publish.Activity;
import lustreguard.record.SchedulerReport;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Scheduler;
import lustreguard.scheduler.SchedulerSource;
import lustreguard.shield.Exposure;
import lustreguard.work.FanOut;
import lustreguard.work.ThreadPools;

/** Finds a node's {@link Activity} from /proc and /sys alone, since every node asks all day. */
public final class ActivityReader {
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final RunningAgent agent;
  private final Kernel kernel;
  private final SchedulerSource schedulers;
  private final ThreadPools pools;
  private final FanOut<String, List<SchedulerReport.Job>> searches;
  private Map<String, Job> described = Map.of();

  public ActivityReader(
      RunningAgent agent, Kernel kernel, SchedulerSource schedulers, ThreadPools pools) {
    this.agent = agent;
    this.kernel = kernel;
    this.schedulers = schedulers;
    this.pools = pools;
    searches = new FanOut<>(pools.clock(), pools.side(), PATIENCE);
  }

  Activity read() {
    List<SchedulerReport.Job> jobs = searches.ask("jobs", unused -> findJobs()).orElse(null);
    List<FileSystem> guarded = agent.guarded();
    // Only Lustre's client says what it has.
    if (!guarded.stream().allMatch(it -> it.isLustre() && !it.unprovable())) {
      return new Activity(jobs, null, null);
    }
    Exposure exposure = agent.exposure(guarded);
    return new Activity(jobs, exposure.lockedObjects(), exposure.unwrittenBytes());
  }

  private synchronized List<SchedulerReport.Job> findJobs() throws IOException {
    // Asked first, since the scheduler's files may be on Lustre, where a look would take locks.
    Optional<Scheduler> scheduler =
        kernel.hasJobs() ? schedulers.open(kind -> {}) : Optional.empty();
    if (scheduler.isEmpty()) {
      return List.of();
    }
    List<JobStep> steps = scheduler.get().steps();
    Map<String, List<JobStep>> byJob =
        new TreeMap<>(steps.stream().collect(groupingBy(JobStep::job)));
    if (!described.keySet().containsAll(byJob.keySet())) {
      described =
          scheduler.get().describe(steps).stream()
              .collect(toMap(Job::id, job -> job, (first, later) -> first));
    }
    List<SchedulerReport.Job> jobs = new ArrayList<>();
    byJob.forEach(
        (id, own) -> {
          Job job = described.getOrDefault(id, Job.unlisted(id, "", ""));
          Long ranMs = JobStep.ranMs(own, pools.clock().now());
          jobs.add(
              new SchedulerReport.Job(
                  id, false, job.user(), job.name(), job.arrayId(), "", "", "", ranMs, null));
        });
    return jobs;
  }
}
