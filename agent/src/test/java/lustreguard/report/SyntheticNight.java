package lustreguard.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import lustreguard.record.Outcome;

/**
 * Made-up evictions, the same on every run: for the benchmark, the page's tests and its picture.
 */
public final class SyntheticNight {
  public static final Instant MORNING = Leaver.EVENING.plus(Duration.ofHours(13));

  private static final List<String> USERS =
      List.of("climate", "genomics", "cfd", "finance", "seismic");
  private static final List<String> JOBS =
      List.of("wrf-ensemble", "align-reads", "openfoam", "monte-carlo", "rtm-shot");

  private SyntheticNight() {}

  /** That many nodes go. One in 120 leaves notes, and no record. */
  public static void write(Path directory, int nodes) throws IOException {
    Files.createDirectories(directory);
    Random random = new Random(7);
    for (int number = 1; number <= nodes; number++) {
      leave(node(directory, number, random), number % 240);
    }
  }

  private static Leaver node(Path directory, int number, Random random) {
    boolean isHpc = random.nextInt(4) == 0;
    Leaver node = new Leaver(directory, (isHpc ? "hpc-" : "htc-") + number);
    node.array = isHpc ? "hpc" : "htc";
    node.size = isHpc ? "Standard_HB120rs_v3" : node.size;
    node.vmName = node.array + "-k3x9_" + number;
    // Azure takes Spot capacity back in waves.
    double hour =
        switch (random.nextInt(5)) {
          case 0 -> 2.5 + random.nextGaussian() * 0.3;
          case 1, 2 -> 8.2 + random.nextGaussian() * 0.45;
          default -> random.nextDouble() * 12;
        };
    node.after(Duration.ofMillis((long) (hour * 3_600_000)));
    node.noticeMs =
        random.nextInt(5) == 0 ? 8500L + random.nextInt(18_000) : 27_000L + random.nextInt(3000);
    node.killed = random.nextInt(8) == 0;
    node.askMs = node.killed ? 3000 : (long) Math.exp(3 + random.nextDouble() * 4.5);
    node.unmountMs = (long) Math.exp(3 + random.nextDouble() * 3.5);
    for (int jobs = isHpc ? 1 : 1 + random.nextInt(4); jobs > 0; jobs--) {
      int kind = random.nextInt(USERS.size());
      node.running(
          "" + (48_000 + number * 5 + jobs),
          USERS.get(kind),
          JOBS.get(kind),
          random.nextInt(60) > 0);
    }
    return node;
  }

  private static void leave(Leaver node, int turn) {
    Outcome outcome = Outcome.RELEASED;
    if (turn == 17 || turn == 60) {
      node.isThere(Duration.ofHours(-1), Duration.between(Leaver.EVENING, node.at).minusMinutes(2));
      if (turn == 60) {
        node.begins(1000);
      }
      return;
    } else if (turn == 101) {
      outcome = Outcome.UNCONFIRMED;
      node.noticeMs = 14_200L;
      node.askMs = 3000;
      node.unmountMs = 9400;
      node.abandonedBytes = 412L << 20;
      node.reasons.add("lustrefs-OST0001 could not be flushed before the deadline");
    } else if (turn == 33) {
      node.noticeMs = 0L;
      node.askMs = 0;
    } else if (turn % 12 == 0) {
      node.cause = "Shutdown";
      node.noticeMs = null;
      node.jobs.clear();
    } else if (turn % 25 == 0) {
      node.cause = "Terminate";
      node.noticeMs = 299_000L;
    }
    node.plant(node.record(outcome));
  }
}
