package lustreguard.report;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import lustreguard.record.SchedulerReport;
import lustreguard.record.Trouble;

/**
 * One job of one cluster, and each time that nodes went from under it.
 *
 * @param interruptions oldest first
 */
record HitJob(List<Interruption> interruptions) {
  private record Key(String cluster, String id) {}

  /** Those that were cut short or lost come first, and then those that were hit most often. */
  static List<HitJob> among(List<NodeExit> exits) {
    Map<Key, HitJob> jobs = new LinkedHashMap<>();
    for (NodeExit exit : exits) {
      for (SchedulerReport.Job job : exit.scheduler().jobs()) {
        jobs.computeIfAbsent(
                new Key(exit.node().cluster(), job.id()), unused -> new HitJob(new ArrayList<>(1)))
            .add(exit, job);
      }
    }
    return jobs.values().stream()
        .sorted(Comparator.comparingInt(HitJob::rank).thenComparing(hit -> -hit.times()))
        .toList();
  }

  private void add(NodeExit exit, SchedulerReport.Job view) {
    if (interruptions.isEmpty() || !last().includes(exit)) {
      interruptions.add(new Interruption(new ArrayList<>(1), new ArrayList<>(1)));
    }
    last().exits().add(exit);
    last().views().add(view);
  }

  private int rank() {
    for (Interruption each : interruptions) {
      if (Trouble.isAnySaveCutShort(each.views(), List.of())) {
        return 0;
      }
    }
    return last().isRequeued() ? 2 : 1;
  }

  /** As the node that knows most has it. A node's note has only what the processes show. */
  SchedulerReport.Job job() {
    Interruption last = last();
    for (int i = last.views().size() - 1; i > 0; i--) {
      if (!last.exits().get(i).fate().isSilent()) {
        return last.views().get(i);
      }
    }
    return last.views().get(0);
  }

  String cluster() {
    return last().first().node().cluster();
  }

  Interruption last() {
    return interruptions.get(interruptions.size() - 1);
  }

  int times() {
    return interruptions.size();
  }

  List<NodeExit> exits() {
    return interruptions.stream().flatMap(each -> each.exits().stream()).toList();
  }

  /** Whether neither a requeue nor a successor is known to carry its work on. */
  boolean isLost() {
    return !last().isRequeued() && last().successor().isEmpty();
  }
}
