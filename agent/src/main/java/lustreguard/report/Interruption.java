package lustreguard.report;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Stream;
import lustreguard.record.SaveFate;
import lustreguard.record.SchedulerReport;

/**
 * One time that a job was hit, on all the nodes that went together.
 *
 * @param views what each of those nodes says of the job, in the same order
 */
record Interruption(List<NodeExit> exits, List<SchedulerReport.Job> views) {
  private static final Duration TOGETHER = Duration.ofMinutes(1);

  NodeExit first() {
    return exits.get(0);
  }

  boolean includes(NodeExit later) {
    return later.at().isBefore(exits.get(exits.size() - 1).lastPossible().plus(TOGETHER));
  }

  /** Of the nodes that go together, only the first may find the job still there to requeue. */
  boolean isRequeued() {
    return views.stream().anyMatch(SchedulerReport.Job::requeued);
  }

  /** Only a release that ended has seen it to the end. */
  boolean isRequeueUnknown() {
    return !isRequeued()
        && successor().isEmpty()
        && exits.stream().noneMatch(one -> one.fate().hasRecord());
  }

  Optional<String> successor() {
    return anyOf(SchedulerReport.Job::successor);
  }

  Optional<String> warning() {
    return anyOf(SchedulerReport.Job::warning);
  }

  private Optional<String> anyOf(Function<SchedulerReport.Job, String> part) {
    return views.stream().map(part).filter(text -> !text.isEmpty()).findFirst();
  }

  /** One rank that is cut short spoils the checkpoint. Empty if no node saw its end. */
  Optional<SaveFate> fate() {
    return Stream.of(SaveFate.CUT_SHORT, SaveFate.SAVED, SaveFate.ENDED)
        .filter(fate -> views.stream().anyMatch(view -> view.has(fate)))
        .findFirst();
  }

  /** On all its nodes, also those that stayed. */
  OptionalDouble nodeHours() {
    int nodes =
        views.stream()
            .mapToInt(view -> requireNonNullElse(view.nodes(), 0))
            .reduce(views.size(), Math::max);
    return views.stream()
        .flatMap(view -> Stream.ofNullable(view.ranMs()))
        .mapToDouble(millis -> nodes * (millis / Cost.MILLIS_EACH_HOUR))
        .max();
  }

  /** Such as "was warned with USR1, saved its work, and was requeued". */
  String inWords() {
    List<String> parts = new ArrayList<>();
    warning().ifPresent(signal -> parts.add("was warned with " + signal));
    fate()
        .map(
            fate ->
                switch (fate) {
                  case SAVED -> "saved its work";
                  case CUT_SHORT -> "was cut short while saving";
                  case ENDED -> "ended without saving";
                })
        .ifPresent(parts::add);
    parts.add(
        isRequeued()
            ? "was requeued"
            : successor()
                .map(id -> "submitted job " + id + " to go on")
                .orElse(
                    isRequeueUnknown()
                        ? "is not known to have been requeued"
                        : "was not requeued"));
    return Words.list(parts);
  }
}
