package lustreguard.trial;

import static lustreguard.trial.Commands.CHEAP_BULK;
import static lustreguard.trial.Commands.SHORT_WINDOW;
import static lustreguard.trial.Commands.SMALL_FILES;
import static lustreguard.trial.Commands.link;
import static lustreguard.trial.Expectation.NO_LOSS;
import static lustreguard.trial.Expectation.NO_STALL;
import static lustreguard.trial.Expectation.THREE_SECONDS_LOST_AT_MOST;

import java.util.List;
import java.util.Map;

/** The scenarios with too little notice, or none. */
final class ShortNotice {
  static final List<Scenario> ALL =
      List.of(
          new Scenario("ended", "No notice, 35 s after the last job ended")
              .jobs("job closed $D/result; sleep 35")
              .ending(Ending.NO_NOTICE)
              .expecting(NO_STALL, NO_LOSS),
          new Scenario("steady", "No notice, under a steady writer")
              .jobs("job append $D/log; sleep 15")
              .ending(Ending.NO_NOTICE)
              .expecting(THREE_SECONDS_LOST_AT_MOST),
          new Scenario("lock-age", "No notice, 15 s after a running job last used its files")
              .settings(Map.of("lock-age", "5s"))
              .jobs(
                  """
                  systemd-run --quiet --working-directory=$D sleep infinity
                  job closed $D/result; sleep 15
                  """)
              .ending(Ending.NO_NOTICE)
              .expecting(NO_STALL, NO_LOSS),
          little(3),
          little(10),
          little(30),
          new Scenario("fits", "A job writes 80 MiB, which 30 s of notice can carry")
              .jobs(CHEAP_BULK + link(4) + SHORT_WINDOW + "job burst $D/big 80\n" + SMALL_FILES));

  private ShortNotice() {}

  private static Scenario little(int notice) {
    return new Scenario("notice-" + notice, notice + " s of notice, with little unwritten")
        .jobs(SMALL_FILES)
        .ending(Ending.preempt(notice));
  }
}
