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
import lustreguard.kernel.Kernel;
import lustreguard.record.Closure;
import lustreguard.report.Activity;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Scheduler;
import lustreguard.scheduler.SchedulerSource;
import lustreguard.shield.Exposure;
import lustreguard.work.Crew;
import lustreguard.work.FanOut;

/** Finds a node's {@link Activity} from /proc and /sys alone, since every node asks all day. */
public final class ActivityReader {
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final RunningAgent agent;
  private final Kernel kernel;
  private final SchedulerSource schedulers;
  private final Crew crew;
  private final FanOut<String, List<Closure.Job>> searches;
  private Map<String, Job> described = Map.of();

  public ActivityReader(RunningAgent agent, Kernel kernel, SchedulerSource schedulers, Crew crew) {
    this.agent = agent;
    this.kernel = kernel;
    this.schedulers = schedulers;
    this.crew = crew;
    searches = new FanOut<>(crew.clock(), crew.side(), PATIENCE);
  }

  Activity read() {
    List<Closure.Job> jobs = searches.ask("jobs", unused -> findJobs()).orElse(null);
    List<FileSystem> guarded = agent.guarded();
    // Only Lustre's client says what it has.
    if (!guarded.stream().allMatch(it -> it.isLustre() && !it.unprovable())) {
      return new Activity(jobs, null, null);
    }
    Exposure exposure = agent.exposure(guarded);
    return new Activity(jobs, exposure.lockedObjects(), exposure.unwrittenBytes());
  }

  private synchronized List<Closure.Job> findJobs() throws IOException {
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
    List<Closure.Job> jobs = new ArrayList<>();
    byJob.forEach(
        (id, own) -> {
          Job job = described.getOrDefault(id, Job.unlisted(id, "", ""));
          Long ranMs = JobStep.ranMs(own, crew.clock().now());
          jobs.add(
              new Closure.Job(
                  id, false, job.user(), job.name(), job.arrayId(), "", "", "", ranMs, null));
        });
    return jobs;
  }
}
