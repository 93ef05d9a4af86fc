package lustreguard.trial;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Something that a run must show, and the word for a run that does not. */
record Expectation(String fault, Predicate<Measurement> holds) {
  static final Expectation NO_STALL =
      new Expectation("stall", run -> run.aftermath().stall().compareTo(Duration.ofSeconds(1)) < 0);
  static final Expectation NO_LOSS = new Expectation("loss", run -> run.aftermath().lost() == 0);
  static final Expectation DISCONNECTED =
      new Expectation("exports", run -> run.aftermath().exports() == 0);
  static final Expectation RELEASED =
      new Expectation("outcome", run -> Set.of("released", "powered off").contains(run.outcome()));

  static final List<Expectation> CLEAN = List.of(NO_STALL, NO_LOSS, DISCONNECTED, RELEASED);
}
