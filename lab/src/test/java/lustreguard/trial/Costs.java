package lustreguard.trial;

import static lustreguard.trial.Commands.CHEAP_BULK;
import static lustreguard.trial.Expectation.costAtMost;

import java.util.List;

/** The scenarios that time something, and print the figures. */
final class Costs {
  private static final String COST = "job append $D/log; python3 -S /usr/local/lib/trial/cost.py ";

  static final List<Scenario> ALL =
      List.of(
          new Scenario("shield-cost", "Streams, bursts and small files, with and without the agent")
              .jobs(CHEAP_BULK + COST + "writes $D")
              .expecting(
                  costAtMost("streaming", 2),
                  costAtMost("faster link", 2),
                  costAtMost("small files", 3)),
          new Scenario("read-cost", "Cached reads and stat, with and without the agent")
              .jobs(COST + "reads $D")
              .expecting(costAtMost("cached reads", 5)),
          new Scenario("clean-cache", "How fast 400 MiB of clean cache is dropped; then a Preempt")
              .jobs("job append $D/log; python3 -S /usr/local/lib/trial/cache.py $D/input 400"));

  private Costs() {}
}
