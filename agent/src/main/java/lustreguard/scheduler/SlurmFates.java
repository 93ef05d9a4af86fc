package lustreguard.scheduler;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import lustreguard.linux.Subprocess;
import lustreguard.time.Deadline;
import org.jspecify.annotations.Nullable;

/** Asks Slurm what has become of the jobs, and sees to it that each warned one is requeued once. */
record SlurmFates(SlurmQueue queue) {
  Set<String> thoseEnded(List<ListedJob> jobs, Deadline deadline) throws IOException {
    Map<String, SlurmQueue.Entry> now = queue.of(jobs, deadline);
    return jobs.stream()
        .filter(
            job -> {
              SlurmQueue.Entry entry = now.get(job.id());
              return entry == null || !entry.isRunning() || entry.wasRequeuedSince(job);
            })
        .map(ListedJob::id)
        .collect(toSet());
  }

  /** Requeues these jobs alone, which DOWN cannot. Returns the ids of those that now are. */
  Set<String> requeue(List<ListedJob> jobs, Deadline deadline) throws IOException {
    Map<String, SlurmQueue.Entry> before = queue.of(jobs, deadline);
    List<String> handles = new ArrayList<>();
    for (ListedJob job : jobs) {
      SlurmQueue.Entry entry = before.get(job.id());
      if (entry != null
          && entry.requeueable()
          && !entry.wasRequeuedSince(job)
          && (entry.isRunning() || (job.hasWarning() && entry.hasExited()))) {
        handles.add(entry.job().handle());
      }
    }
    if (!handles.isEmpty()) {
      // Its status says only whether all of them were, so the queue is asked.
      queue.commands().run(deadline, "scontrol", List.of("requeue", String.join(",", handles)));
    }
    Map<String, SlurmQueue.Entry> after = handles.isEmpty() ? before : queue.of(jobs, deadline);
    return jobs.stream()
        .filter(
            job ->
                after.containsKey(job.id())
                    && requireNonNull(after.get(job.id())).wasRequeuedSince(job))
        .map(ListedJob::id)
        .collect(toSet());
  }

  Workload confirm(Workload workload, String note, Deadline deadline) throws IOException {
    List<ListedJob> open =
        workload.jobs().stream().filter(job -> job.fate() == ListedJob.Fate.UNCONFIRMED).toList();
    Map<String, SlurmQueue.Entry> now = open.isEmpty() ? Map.of() : queue.of(open, deadline);
    Map<String, List<String>> orders = new HashMap<>();
    for (ListedJob job : open) {
      SlurmQueue.Entry entry = now.get(job.id());
      // DOWN misses a job that has exited already, and one that asked to outlive a node.
      if (entry != null
          && isOwedARequeue(job, entry)
          && (entry.hasExited()
              || (entry.isRunning()
                  && job.restarts() >= 0
                  && workload.scriptOf(job).isPresent()))) {
        orders.put(job.id(), List.of("requeue", entry.job().handle()));
      }
    }
    Map<String, Subprocess.Result> answers = queue.commands().runEach(deadline, "scontrol", orders);
    // For those that a slow controller did not list or take a comment for. An ended job takes none.
    queue.annotate(
        now.values().stream().filter(SlurmQueue.Entry::isPending).toList(), note, deadline);
    Workload known =
        workload.withEachJob(
            job -> {
              SlurmQueue.Entry entry = now.get(job.id());
              if (job.fate() != ListedJob.Fate.UNCONFIRMED) {
                return job;
              } else if (entry == null) {
                return job.withFate(ListedJob.Fate.NOT_REQUEUED, job.signalled());
              }
              ListedJob.Fate fate =
                  orders.containsKey(job.id()) ? fateOf(answers.get(job.id())) : fateOf(job, entry);
              boolean outlivedTheNode = entry.isRunning() && !entry.wasRequeuedSince(job);
              return job.describedAs(entry.job())
                  .withFate(fate, job.signalled() && !outlivedTheNode);
            });
    return known.hasUnconfirmed() || known.dependants().isEmpty()
        ? known
        : known.withDependants(new SlurmDependants(queue).restore(known.dependants(), deadline));
  }

  private static boolean isOwedARequeue(ListedJob job, SlurmQueue.Entry now) {
    return job.hasWarning() && now.requeueable() && !now.wasRequeuedSince(job);
  }

  private static ListedJob.Fate fateOf(Subprocess.@Nullable Result requeue) {
    if (requeue == null) {
      return ListedJob.Fate.UNCONFIRMED;
    }
    return requeue.succeeded() ? ListedJob.Fate.REQUEUED : ListedJob.Fate.NOT_REQUEUED;
  }

  private static ListedJob.Fate fateOf(ListedJob job, SlurmQueue.Entry now) {
    if (now.wasRequeuedSince(job)) {
      return ListedJob.Fate.REQUEUED;
    }
    return now.isCompleting() && (job.restarts() < 0 || isOwedARequeue(job, now))
        ? ListedJob.Fate.UNCONFIRMED
        : ListedJob.Fate.NOT_REQUEUED;
  }
}
