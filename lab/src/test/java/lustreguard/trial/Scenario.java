package lustreguard.trial;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A node's life. By default it has just converged, a job appends to a file, and a Preempt comes.
 */
final class Scenario {
  interface Step {
    void take(Node node, Server server) throws IOException, InterruptedException;
  }

  static final Ending PREEMPT = Ending.preempt(30);

  final String name;
  final String description;

  Image image = Image.BARE;
  Map<String, String> settings = Map.of();
  Step prelude = (node, server) -> {};
  String jobs = "job append $D/log";
  List<String> inUse = List.of();
  Ending ending = PREEMPT;
  List<Expectation> expectations = Expectation.CLEAN;

  Scenario(String name, String description) {
    this.name = name;
    this.description = description;
  }

  Scenario image(Image before) {
    image = before;
    return this;
  }

  /** Lines for the agent's settings file. */
  Scenario settings(Map<String, String> keys) {
    settings = keys;
    return this;
  }

  /** What happens between the converge and the jobs. */
  Scenario prelude(Step step) {
    prelude = step;
    return this;
  }

  /** Bash that starts the holders. The guest's job.py has the kinds of {@code job}. */
  Scenario jobs(String commands) {
    jobs = commands;
    return this;
  }

  /** Files that a job uses to the last, so that a stall on them cannot be helped. */
  Scenario inUse(String... names) {
    inUse = List.of(names);
    return this;
  }

  Scenario ending(Ending how) {
    ending = how;
    return this;
  }

  Scenario expecting(Expectation... all) {
    expectations = List.of(all);
    return this;
  }

  Scenario alsoExpecting(Expectation... more) {
    expectations = Stream.concat(expectations.stream(), Stream.of(more)).toList();
    return this;
  }

  List<String> faults(Measurement run) {
    return expectations.stream()
        .filter(expectation -> !expectation.holds().test(run))
        .map(Expectation::fault)
        .toList();
  }
}
