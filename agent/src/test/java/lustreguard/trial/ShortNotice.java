package lustreguard.trial;

import static lustreguard.trial.Expectation.CHEAP;
import static lustreguard.trial.Expectation.DISCONNECTED;
import static lustreguard.trial.Expectation.NO_LOSS;
import static lustreguard.trial.Expectation.NO_STALL;
import static lustreguard.trial.Expectation.SMALL_FILES_WHOLE;
import static lustreguard.trial.Expectation.THREE_SECONDS_LOST_AT_MOST;
import static lustreguard.trial.Expectation.UNCONFIRMED;
import static lustreguard.trial.Expectation.lossRecorded;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The scenarios with too little notice, or none. */
final class ShortNotice {
  private static final long MIB = 1 << 20;
  private static final String SLOW_LINK = link(4);
  // Lustre's default size. Smaller stripes take twice the CPU.
  private static final String WIDE_STRIPES = "lfs setstripe -c 2 -S 1M $D\n";
  // On that link this is a second's worth, as the default window is on a link of 64 MiB/s.
  private static final String SHORT_WINDOW =
      "lctl set_param -n 'osc.*.max_rpcs_in_flight=2' 'osc.*.max_pages_per_rpc=256'\n";
  private static final long IN_SHORT_WINDOW = 2 * 3 * MIB;
  private static final long IN_DEFAULT_WINDOW = 2 * 9 * 4 * MIB;
  private static final String SMALL_FILES = "job small $D/small\n";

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
          tooMuch("too-much", "More unwritten than 15 s of notice can carry", "burst"),
          tooMuch("stubborn", "The same, and the writer ignores SIGTERM", "stubborn"),
          new Scenario("default-window", "Too much for 15 s, with Lustre's default RPC window")
              // The small files come first, since each RPC to the MDT waits behind a whole window.
              .jobs(WIDE_STRIPES + link(8) + SMALL_FILES + "job burst $D/big 160")
              .ending(Ending.preempt(15))
              // The window alone takes 8 s of the 11, so the small files may not get their turn.
              .expecting(NO_STALL, DISCONNECTED, UNCONFIRMED, lossRecorded(IN_DEFAULT_WINDOW)),
          tooMuch("ost-down", "Too much for 15 s, and an OST with data due is down", "burst")
              .prelude(ShortNotice::strandDataOnAnOst),
          new Scenario("fits", "Much unwritten, but 30 s can carry it")
              .prelude((node, server) -> node.run(WIDE_STRIPES))
              .jobs(SLOW_LINK + SHORT_WINDOW + "job burst $D/big 80\n" + SMALL_FILES),
          new Scenario("shield-cost", "Streaming, re-reading and stat, with and without the agent")
              .jobs(
                  SLOW_LINK
                      + SHORT_WINDOW
                      + """
                      # So that the link paces the writer from the start, as it does in a long stream.
                      lctl set_param -n 'osc.*.max_dirty_mb=4'
                      job append $D/log
                      python3 -S /usr/local/lib/trial/cost.py $D
                      """)
              .expecting(CHEAP));

  private ShortNotice() {}

  /** The link, and not the CPU, sets the pace of a flush. */
  private static String link(int mebibytesEachSecond) {
    return "tc qdisc add dev eth0 root tbf rate %dmibps burst 64k latency 50ms\n"
        .formatted(mebibytesEachSecond);
  }

  private static Scenario little(int notice) {
    return new Scenario("notice-" + notice, notice + " s of notice, with little unwritten")
        .jobs(SMALL_FILES)
        .ending(Ending.preempt(notice));
  }

  private static Scenario tooMuch(String name, String description, String writer) {
    return new Scenario(name, description)
        .prelude((node, server) -> node.run(WIDE_STRIPES))
        .jobs(SLOW_LINK + SHORT_WINDOW + "job " + writer + " $D/big 96\n" + SMALL_FILES)
        .ending(Ending.preempt(15))
        .expecting(
            NO_STALL, SMALL_FILES_WHOLE, DISCONNECTED, UNCONFIRMED, lossRecorded(IN_SHORT_WINDOW));
  }

  /** The job writes to the second OST while it is down. All later files are on the first. */
  private static void strandDataOnAnOst(Node node, Server server)
      throws IOException, InterruptedException {
    node.run(
        """
        lfs setstripe --stripe-count 1 --stripe-index 0 $D
        mkdir -m 777 $D/down
        lfs setstripe --stripe-count 1 --stripe-index 1 $D/down
        job cued $D/down/stranded
        """);
    server.stopSecondOst();
    node.run("touch /run/cue; until [[ -e /tmp/cue-taken ]]; do ((SECONDS < 60)); sleep 0.1; done");
  }
}
