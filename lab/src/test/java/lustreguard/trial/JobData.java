package lustreguard.trial;

import static lustreguard.trial.Commands.CHEAP_BULK;
import static lustreguard.trial.Commands.SHORT_WINDOW;
import static lustreguard.trial.Commands.SMALL_FILES;
import static lustreguard.trial.Commands.link;
import static lustreguard.trial.Expectation.DISCONNECTED;
import static lustreguard.trial.Expectation.LOSS_COUNTED;
import static lustreguard.trial.Expectation.LOSS_NAMED;
import static lustreguard.trial.Expectation.NO_STALL;
import static lustreguard.trial.Expectation.SMALL_FILES_WHOLE;
import static lustreguard.trial.Expectation.THREE_SECONDS_LOST_AT_MOST;
import static lustreguard.trial.Expectation.UNCONFIRMED;
import static lustreguard.trial.Expectation.onlyFate;
import static lustreguard.trial.Expectation.releasedWithin;
import static lustreguard.trial.Expectation.unfinished;
import static lustreguard.trial.Expectation.whole;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** The scenarios about what becomes of a job's data, most with more than the link can carry. */
final class JobData {
  private static final long MIB = 1 << 20;
  private static final String CHECKPOINT = "state";
  private static final int OLD_MEBIBYTES = 4;

  static final List<Scenario> ALL =
      List.of(
          saver("save-too-big", "On SIGTERM a job replaces its checkpoint: 96 MiB, 15 s", 96)
              .ending(Ending.preempt(15))
              .expecting(
                  whole(CHECKPOINT, OLD_MEBIBYTES * MIB, 96 * MIB),
                  onlyFate("cut-short"),
                  NO_STALL,
                  DISCONNECTED,
                  LOSS_NAMED),
          saver("save-fits", "The same with 48 MiB and 30 s", 48)
              .alsoExpecting(whole(CHECKPOINT, 48 * MIB), onlyFate("saved")),
          saver("dies-early", "The VM dies 10 s into 30 s of notice, while a job saves", 96)
              .prelude((node, server) -> node.run(CHEAP_BULK + SMALL_FILES))
              .inUse(CHECKPOINT + ".new", CHECKPOINT + ".log")
              .ending(Ending.earlyDeath(30, 10))
              .expecting(NO_STALL, unfinished(CHECKPOINT + ".new")),
          new Scenario("exited", "A job wrote 96 MiB and exited just before 15 s of notice")
              .jobs(CHEAP_BULK + link(4) + SHORT_WINDOW + "job finish $D/result 96")
              .ending(Ending.preempt(15)),
          flood(15),
          flood(6),
          tooMuch("too-much", "A job writes more than 15 s of notice can carry", "burst"),
          tooMuch("stubborn", "The same, and the writer ignores SIGTERM", "stubborn"),
          new Scenario("default-window", "Too much for 15 s, with Lustre's default RPC window")
              // The small files come first, since each RPC to the MDT waits behind a whole window.
              .jobs(CHEAP_BULK + link(8) + SMALL_FILES + "job burst $D/big 160")
              .ending(Ending.preempt(15)),
          tooMuch("ost-down", "Too much for 15 s, and an OST with data due is down", "burst")
              .prelude(JobData::strandDataOnAnOst)
              .expecting(
                  NO_STALL, LOSS_NAMED, LOSS_COUNTED, SMALL_FILES_WHOLE, DISCONNECTED, UNCONFIRMED),
          tooMuch("link-drops", "Too much for 15 s, and the link drops to a tenth", "burst")
              .ending(Ending.preempt(15).atNotice(link(0.4)))
              .expecting(NO_STALL, LOSS_NAMED, LOSS_COUNTED),
          new Scenario("statahead", "A job has called stat on out.1 to out.9")
              // Made by the other client, so that the node has to ask about each.
              .prelude(
                  (node, server) -> server.guest.run("touch " + Server.DIRECTORY + "/out.{1..9}"))
              .jobs("job append $D/log; stat $D/out.{1..9} >/dev/null")
              .alsoExpecting(releasedWithin(Duration.ofSeconds(2))),
          new Scenario("data-on-mdt", "No notice, under a steady writer whose file is on the MDT")
              .jobs("lfs setstripe -E 1M -L mdt -E -1 $D; job append $D/log; sleep 15")
              .ending(Ending.NO_NOTICE)
              .expecting(THREE_SECONDS_LOST_AT_MOST));

  private JobData() {}

  /** With the default window, the rename would wait for the data on so slow a link. */
  private static Scenario saver(String name, String description, int mebibytes) {
    return new Scenario(name, description)
        .prelude((node, server) -> node.run(CHEAP_BULK))
        .jobs(
            link(4)
                + SHORT_WINDOW
                + "job saver $D/%s %d %d".formatted(CHECKPOINT, OLD_MEBIBYTES, mebibytes));
  }

  /** It goes on for long enough that the agent has seen the link's whole rate. */
  private static Scenario flood(int notice) {
    return new Scenario("flood-" + notice, notice + " s of notice, under a job that never pauses")
        .jobs(CHEAP_BULK + link(8) + SMALL_FILES + "job flood $D/big; sleep 6")
        .ending(Ending.preempt(notice));
  }

  private static Scenario tooMuch(String name, String description, String writer) {
    return new Scenario(name, description)
        .prelude((node, server) -> node.run(CHEAP_BULK))
        .jobs(link(4) + SHORT_WINDOW + "job " + writer + " $D/big 96\n" + SMALL_FILES)
        .ending(Ending.preempt(15));
  }

  /** The job writes to the second OST while it is down. All later files are on the first. */
  private static void strandDataOnAnOst(Node node, Server server)
      throws IOException, InterruptedException {
    node.run(
        CHEAP_BULK
            + """
        lfs setstripe --stripe-count 1 --stripe-index 0 $D
        mkdir -m 777 $D/down
        lfs setstripe --stripe-count 1 --stripe-index 1 $D/down
        job cued $D/down/stranded
        """);
    server.stopSecondOst();
    node.run("touch /run/cue; until [[ -e /tmp/cue-taken ]]; do ((SECONDS < 60)); sleep 0.1; done");
  }
}
