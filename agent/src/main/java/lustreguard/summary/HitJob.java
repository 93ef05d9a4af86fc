package lustreguard.summary;

import static java.util.Comparator.comparing;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import lustreguard.record.Closure;

/**
 * One job, and each time that a node went from under it.
 *
 * @param job as the latest record has it
 * @param departures oldest first
 */
record HitJob(Closure.Job job, List<Departure> departures) {
  /** A job on many nodes is hit once if they go together. */
  private static final Duration TOGETHER = Duration.ofMinutes(1);

  /** Those that were lost come first, and then those that were hit most often. */
  static List<HitJob> among(List<Departure> departures) {
    Map<String, HitJob> jobs = new LinkedHashMap<>();
    for (Departure departure : departures) {
      for (Closure.Job job : departure.scheduler().jobs()) {
        jobs.merge(
            departure.node().cluster() + " " + job.id() + " " + job.arrayId(),
            new HitJob(job, new ArrayList<>(List.of(departure))),
            HitJob::andThen);
      }
    }
    return jobs.values().stream()
        .sorted(
            comparing((HitJob hit) -> hit.job().requeued())
                .thenComparing(hit -> -hit.departures().size()))
        .toList();
  }

  /** Of the nodes that go together, only the first may find the job still there to requeue. */
  private HitJob andThen(HitJob later) {
    boolean isSettled = job.requeued() && isTogether(last(), later.last());
    departures.add(later.last());
    return isSettled ? this : new HitJob(later.job, departures);
  }

  private static boolean isTogether(Departure earlier, Departure later) {
    return later.at().isBefore(earlier.at().plus(TOGETHER));
  }

  Departure last() {
    return departures.get(departures.size() - 1);
  }

  int times() {
    int times = 1;
    for (int i = 1; i < departures.size(); i++) {
      times += isTogether(departures.get(i - 1), departures.get(i)) ? 0 : 1;
    }
    return times;
  }

  /** What its owner calls it. */
  static String label(Closure.Job job) {
    return job.arrayId().isEmpty() ? job.id() : job.arrayId();
  }
}
