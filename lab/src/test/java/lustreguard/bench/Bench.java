package lustreguard.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import lustreguard.schedulers.FullQueue;
import lustreguard.testing.Build;
import lustreguard.testing.Chaos;
import lustreguard.testing.Sandbox;

/** What scripts/bench runs. It prints figures, and fails only if a promise is broken. */
public final class Bench {
  /** The release that this build is measured beside. */
  static final String BASELINE = "1.1.0";

  private static final Pattern PART =
      Pattern.compile(
          "(speed|jobs|idle|giving-up|cancelled|soak|chaos|report|simulate)(?:=([1-9]\\d{0,8}))?(?::(.+))?");

  private interface Part {
    void run() throws IOException, InterruptedException;
  }

  private Bench() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    List<Part> parts;
    try {
      parts = Arrays.stream(args).map(Bench::parse).toList();
    } catch (IllegalArgumentException e) {
      System.err.println("bench: " + e.getMessage());
      System.exit(2);
      return;
    }
    for (Part part : parts) {
      part.run();
    }
  }

  private static Part parse(String argument) {
    Matcher words = PART.matcher(argument);
    if (!words.matches() || (words.group(3) != null && !words.group(1).equals("speed"))) {
      throw new IllegalArgumentException(
          argument
              + " is not speed[=RUNS][:ROW,...], or jobs, idle, giving-up, cancelled, soak, chaos, report or simulate[=NUMBER]");
    }
    Optional<Integer> count = Optional.ofNullable(words.group(2)).map(Integer::valueOf);
    List<Load> rows =
        words.group(3) == null
            ? Load.ALL
            : Arrays.stream(words.group(3).split(",", -1)).map(Load::named).toList();
    return switch (words.group(1)) {
      case "speed" -> () -> Speed.report(count.orElse(7), rows, Build.released(BASELINE));
      case "idle" ->
          () -> Idle.report(Duration.ofSeconds(count.orElse(300)), Build.released(BASELINE));
      case "jobs" -> () -> FullQueue.report(count.orElse(20_000));
      case "giving-up" -> () -> GivingUp.report(count.orElse(5));
      case "cancelled" -> () -> Cancelled.report(count.orElse(56));
      case "soak" -> () -> Idle.soak(count.orElse(100_000));
      case "chaos" -> () -> chaos(count.orElse(500));
      case "report" -> () -> Morning.report(count.orElse(50_000));
      default -> () -> simulate(count.orElse(1_000_000));
    };
  }

  private static void simulate(int seeds) throws IOException, InterruptedException {
    Process simulator =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "-ea",
                "-cp",
                System.getProperty("java.class.path"),
                "lustreguard.simulation.Simulate",
                Integer.toString(seeds))
            .inheritIO()
            .start();
    assertThat(simulator.waitFor()).as("the simulator's exit status").isZero();
  }

  private static void chaos(int evictions) {
    List<Long> failed = new CopyOnWriteArrayList<>();
    int crashes =
        LongStream.rangeClosed(1, evictions)
            .parallel()
            .mapToInt(
                seed -> {
                  try {
                    return Chaos.evict(seed, Sandbox.LAUNCHER);
                  } catch (AssertionError | InterruptedException e) {
                    System.out.println("seed " + seed + ": " + e.getMessage());
                    failed.add(seed);
                    return 0;
                  }
                })
            .sum();
    System.out.printf(
        "chaos: %d evictions, %d kills of the agent, %d failures%n",
        evictions, crashes, failed.size());
    assertThat(failed).as("the seeds that failed").isEmpty();
  }
}
