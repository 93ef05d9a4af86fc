package lustreguard.report;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;
import lustreguard.record.SaveFate;
import lustreguard.record.SchedulerReport;
import lustreguard.record.Step;
import lustreguard.record.Trouble;

/**
 * Answers "is my grace right?": for each type of event, who saved, how fast, and who was cut short.
 */
final class Saves {
  private static final int MOST = 8;

  private Saves() {}

  /** A sentence for each type of event and each grace under which anything was saving. */
  static List<String> inWords(Summary summary) {
    List<String> all =
        summary.exits().stream()
            .collect(groupingBy(Saves::setting, TreeMap::new, toList()))
            .entrySet()
            .stream()
            .flatMap(same -> describe(same.getKey(), same.getValue()).stream())
            .toList();
    return all.size() <= MOST
        ? all
        : Stream.concat(
                all.stream().limit(MOST),
                Stream.of("And " + Words.count(all.size() - MOST, "more setting") + "."))
            .toList();
  }

  private static String setting(NodeExit one) {
    return one.cause() + Words.grace(one).map(", with a grace of "::concat).orElse("");
  }

  private static Optional<String> describe(String setting, List<NodeExit> all) {
    List<NodeExit> saving = all.stream().filter(one -> savers(one).findAny().isPresent()).toList();
    List<String> cut =
        all.stream().flatMap(one -> Words.cutShort(one).stream()).distinct().toList();
    if (saving.isEmpty() && cut.isEmpty()) {
      return Optional.empty();
    }
    List<String> saved = saving.stream().flatMap(Saves::savers).distinct().toList();
    OptionalLong slowest =
        saving.stream()
            .filter(one -> !one.had(Trouble.SAVE_CUT_SHORT) && one.processes().killed() == 0)
            .mapToLong(one -> one.course().ask().map(Step::endMs).orElse(one.durationMs()))
            .max();
    return Optional.of(
        setting
            + ": "
            + (saved.isEmpty() ? "nothing" : Words.some(saved, 3))
            + " saved"
            + (slowest.isPresent() ? ", within " + Words.duration(slowest.getAsLong()) : "")
            + ". "
            + (cut.isEmpty()
                ? "No save was cut short."
                : "Cut short: " + Words.some(cut, 3) + "."));
  }

  /** Its jobs, or where it has none, its processes. */
  private static Stream<String> savers(NodeExit one) {
    List<SchedulerReport.Job> jobs = one.scheduler().jobs();
    return jobs.isEmpty()
        ? one.processes().savers().stream().filter(it -> !it.wasCutShort()).map(Signalled::describe)
        : jobs.stream().filter(job -> job.has(SaveFate.SAVED)).map(job -> "job " + job.label());
  }
}
