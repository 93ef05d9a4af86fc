package lustreguard.trial;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Something that a run must show, and the word for a run that does not. */
record Expectation(String fault, Predicate<Measurement> holds) {
  // The rate of job.py's "append".
  private static final int APPENDED_EACH_SECOND = 500;
  private static final Pattern PERCENT = Pattern.compile("([-+][0-9.]+)%");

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
  static final Expectation CHEAP = new Expectation("cost", run -> highestPercent(run) <= 5);

  static final List<Expectation> CLEAN =
      List.of(NO_STALL, NO_LOSS, DISCONNECTED, RELEASED, NOTHING_GIVEN_UP);

  /** The record owns up to all that was lost, and to no more besides than can be in flight. */
  static Expectation lossRecorded(long bytesInFlight) {
    return new Expectation(
        "abandonedBytes",
        run -> {
          long surplus = run.abandoned() - run.aftermath().lost();
          return run.abandoned() > 0 && surplus >= 0 && surplus <= bytesInFlight;
        });
  }

  private static double highestPercent(Measurement run) {
    return PERCENT
        .matcher(run.remark())
        .results()
        .mapToDouble(match -> Double.parseDouble(match.group(1)))
        .max()
        .orElseThrow(() -> new Failure("the benchmark printed no cost: " + run.remark()));
  }
}
