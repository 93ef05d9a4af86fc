package lustreguard.trial;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Something that a run must show, and the word for a run that does not. */
record Expectation(String fault, Predicate<Measurement> holds) {
  // The rate of job.py's "append".
  private static final int APPENDED_EACH_SECOND = 500;

  static final Expectation NO_STALL =
      new Expectation("stall", run -> run.aftermath().stall().compareTo(Duration.ofSeconds(1)) < 0);
  static final Expectation NO_LOSS = new Expectation("loss", run -> run.aftermath().lost() == 0);
  static final Expectation THREE_SECONDS_LOST_AT_MOST =
      new Expectation("loss", run -> run.aftermath().lost() <= 3 * APPENDED_EACH_SECOND);
  static final Expectation SMALL_FILES_WHOLE =
      new Expectation("small files", run -> run.aftermath().smallFilesDamaged() == 0);
  static final Expectation DISCONNECTED =
      new Expectation("exports", run -> run.aftermath().exports() == 0);
  static final Expectation RELEASED =
      new Expectation("outcome", run -> Set.of("released", "powered off").contains(run.outcome()));
  static final Expectation UNCONFIRMED =
      new Expectation("outcome", run -> run.outcome().equals("unconfirmed"));
  static final Expectation NOTHING_GIVEN_UP =
      new Expectation("abandonedBytes", run -> run.abandoned() == 0);
  static final Expectation REQUEUED =
      new Expectation("requeue", run -> run.record().contains("\"requeued\""));
  static final Expectation LOSS_COUNTED =
      new Expectation("abandonedBytes", run -> run.abandoned() >= run.aftermath().lost());
  static final Expectation LOSS_NAMED =
      new Expectation(
          "files note",
          run ->
              run.aftermath().files().stream()
                  .filter(file -> file.lost() > 0)
                  .allMatch(run::names));

  static final List<Expectation> CLEAN =
      List.of(NO_STALL, NO_LOSS, DISCONNECTED, RELEASED, NOTHING_GIVEN_UP);

  static Expectation releasedWithin(Duration limit) {
    return new Expectation("slow", run -> run.death().lived().compareTo(limit) <= 0);
  }

  /** The record gives a process this fate, and gives none another. */
  static Expectation onlyFate(String fate) {
    return new Expectation("fate", run -> run.fates().equals(Set.of(fate)));
  }

  /** The name holds all of one of the versions that have these sizes. */
  static Expectation whole(String name, Long... sizes) {
    return new Expectation(
        name,
        run ->
            Stream.of(sizes)
                .map(size -> new Aftermath.File(name, size, 0))
                .anyMatch(run.aftermath().files()::contains));
  }

  /** The job had begun this file, and had not got as far as to rename it. */
  static Expectation unfinished(String name) {
    return new Expectation(
        "not saving",
        run -> run.aftermath().files().stream().anyMatch(file -> file.name().equals(name)));
  }

  /**
   * By the figure that cost.py prints for this kind of work. One that comes with a standard error
   * is over only by more than twice that, since the host's noise would otherwise decide.
   */
  static Expectation costAtMost(String work, int percent) {
    Pattern figure = Pattern.compile(work + " ([-+]?[0-9.]+)%(?: \\(error ([0-9.]+)%\\))?");
    return new Expectation(
        work,
        run -> {
          Matcher found = figure.matcher(run.remark());
          if (!found.find()) {
            return false;
          }
          double error = found.group(2) == null ? 0 : Double.parseDouble(found.group(2));
          return Double.parseDouble(found.group(1)) - 2 * error <= percent;
        });
  }
}
