package lustreguard.scheduler;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import lustreguard.linux.Subprocess;
import lustreguard.time.Deadline;
import org.jspecify.annotations.Nullable;

/** Asks Slurm what has become of the jobs, and sees to it that each warned one is requeued once. */
record SlurmFates(SlurmQueue queue) {
  boolean isWarnedJobRunningElsewhere(Workload workload, Deadline deadline) throws IOException {
    List<ListedJob> elsewhere =
        workload.warned().stream().filter(job -> workload.scriptOf(job).isEmpty()).toList();
    Map<String, SlurmQueue.Entry> now = queue.of(elsewhere, deadline);
    return elsewhere.stream()
        .anyMatch(
            job -> {
              SlurmQueue.Entry entry = now.get(job.id());
              return entry != null && entry.isRunning() && !entry.wasRequeuedSince(job);
            });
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
