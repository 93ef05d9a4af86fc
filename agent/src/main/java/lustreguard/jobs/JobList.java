package lustreguard.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import lustreguard.journal.Log;
import lustreguard.linux.ProcessId;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Scheduler;
import lustreguard.state.SavedJob;
import lustreguard.state.Saver;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import org.jspecify.annotations.Nullable;

/** The node's jobs and their processes, from the scheduler's list and from /proc. */
final class JobList {
  private static final Duration PATIENCE = Scheduler.LIMIT.multipliedBy(2);
  // A process that is not known as a job's gets SIGTERM from both the agent and the scheduler.
  private static final int TRIES = 3;

  private final JobActions actions;
  private final NodeDrain node;
  private final Saver saver;
  private final Log log;
  private final Map<String, NodeJob> jobs = new LinkedHashMap<>();
  // The components of a heterogeneous job go as one. By id, the one that stands for each other.
  private final Map<String, String> standIns = new HashMap<>();
  private final Map<ProcessId, NodeJob> owners = new HashMap<>();
  private final Set<Integer> pids = new HashSet<>();
  private @Nullable Call<JobActions.Steps> search;
  private @Nullable Moment searchedAt;
  private int failedSearches;
  private boolean hasSteps;

  JobList(
      JobActions actions,
      NodeDrain node,
      List<SavedJob> earlier,
      Saver saver,
      Log log,
      Moment now) {
    this.actions = actions;
    this.node = node;
    this.saver = saver;
    this.log = log;
    for (SavedJob saved : earlier) {
      NodeJob job = new NodeJob(saved, now);
      jobs.put(job.id, job);
      index(job);
    }
  }

  void advance(Tick tick) {
    node.takeListing()
        .ifPresent(
            listing ->
                listing
                    .value()
                    .orElseThrow()
                    .forEach(job -> addListed(job, listing.started(), tick.now())));
    if (search != null && search.isSettled(tick, PATIENCE)) {
      if (search.value().isPresent()) {
        searchedAt = search.started();
        accept(search.value().get(), tick.now());
      } else if (!search.isDone() || ++failedSearches >= TRIES) {
        searchedAt = search.started();
        log.warn("cannot find the jobs' processes: " + NodeDrain.problemOf(search));
      }
      search = null;
    }
    if (searchedAt == null && node.hasHadItsTry()) {
      hasSearchedSince(tick.now(), tick);
    }
  }

  private void addListed(Job listed, Moment seenAt, Moment now) {
    Optional<NodeJob> sibling =
        jobs.values().stream()
            .filter(
                other ->
                    !listed.leader().isEmpty() && other.listed.leader().equals(listed.leader()))
            .findFirst();
    if (sibling.isPresent() && !jobs.containsKey(listed.id())) {
      standIns.put(listed.id(), sibling.get().id);
      return;
    }
    NodeJob job = add(listed, now);
    if (!job.isListed() && job.requeue.isOpen()) {
      job.listed = listed;
    }
    job.latest = Optional.of(listed);
    job.seenAt = seenAt;
  }

  private NodeJob add(Job listed, Moment now) {
    saver.changed();
    return jobs.computeIfAbsent(
        listed.id(),
        id -> {
          NodeJob job = new NodeJob(listed, now);
          job.requeue = actions.options().requeue() ? job.requeue : SavedJob.Requeue.NOT_REQUEUED;
          return job;
        });
  }

  private void accept(JobActions.Steps found, Moment now) {
    hasSteps = true;
    found.unlisted().forEach(job -> add(job, now));
    Map<String, List<JobStep>> byJob =
        found.steps().stream()
            .collect(groupingBy(step -> standIns.getOrDefault(step.job(), step.job())));
    for (NodeJob job : jobs.values()) {
      // What is started after its SIGTERM is its save, and gets none.
      if (job.phase().compareTo(SavedJob.Phase.READING) <= 0 && byJob.containsKey(job.id)) {
        job.steps = merged(job.steps, requireNonNull(byJob.get(job.id)));
        index(job);
        saver.changed();
      }
    }
  }

  private static List<JobStep> merged(List<JobStep> known, List<JobStep> found) {
    List<JobStep> steps = new ArrayList<>(known);
    for (JobStep step : found) {
      OptionalInt place =
          IntStream.range(0, known.size()).filter(i -> known.get(i).isSameAs(step)).findFirst();
      if (place.isPresent()) {
        steps.set(place.getAsInt(), step.withThoseOf(steps.get(place.getAsInt())));
      } else {
        steps.add(step);
      }
    }
    return List.copyOf(steps);
  }

  private void index(NodeJob job) {
    for (JobStep step : job.steps) {
      Optional.ofNullable(step.supervisor()).ifPresent(id -> owners.put(id, job));
      for (ProcessId id : step.processes()) {
        owners.put(id, job);
        pids.add(id.pid());
      }
    }
  }

  /** Whether the processes have been looked for since then. Until they have, that is under way. */
  boolean hasSearchedSince(Moment moment, Tick tick) {
    if (node.scheduler().isEmpty() || (searchedAt != null && !searchedAt.isBefore(moment))) {
      return true;
    }
    if (search == null) {
      Set<String> known = new HashSet<>(jobs.keySet());
      known.addAll(standIns.keySet());
      search = actions.findSteps(node.scheduler().get(), known);
      tick.wakeAt(tick.now().plus(PATIENCE));
    }
    return false;
  }

  /** Whether all is known that will be known in time. */
  boolean isComplete() {
    return node.hasHadItsTry() && (searchedAt != null || node.scheduler().isEmpty());
  }

  boolean hasSteps() {
    return hasSteps;
  }

  Collection<NodeJob> all() {
    return jobs.values();
  }

  List<NodeJob> in(SavedJob.Phase phase) {
    List<NodeJob> found = new ArrayList<>();
    for (NodeJob job : jobs.values()) {
      if (job.phase() == phase) {
        found.add(job);
      }
    }
    return found;
  }

  Optional<NodeJob> find(String id) {
    return Optional.ofNullable(jobs.get(id));
  }

  Optional<NodeJob> ownerOf(ProcessId process) {
    return Optional.ofNullable(owners.get(process));
  }

  boolean hasPid(int pid) {
    return pids.contains(pid);
  }
}
