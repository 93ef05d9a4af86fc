package lustreguard.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import lustreguard.testing.Chaos;
import lustreguard.testing.Sandbox;

/** What scripts/bench runs. It prints figures, and fails only if a promise is broken. */
public final class Bench {
  private Bench() {}

  public static void main(String[] args) throws InterruptedException {
    for (String part :
        args.length == 0 ? List.of("speed", "idle", "soak", "chaos") : List.of(args)) {
      String[] words = part.split("=", 2);
      OptionalInt count =
          words.length > 1 ? OptionalInt.of(Integer.parseInt(words[1])) : OptionalInt.empty();
      switch (words[0]) {
        case "speed" -> Speed.report(count.orElse(7));
        case "idle" -> Idle.report(Duration.ofSeconds(count.orElse(300)));
        case "soak" -> Idle.soak(count.orElse(100_000));
        case "chaos" -> chaos(count.orElse(500));
        default -> throw new IllegalArgumentException(part + " is not speed, idle, soak or chaos");
      }
    }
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
