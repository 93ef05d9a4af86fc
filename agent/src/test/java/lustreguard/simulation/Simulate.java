package lustreguard.simulation;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Plays many seeds, or with {@code replay SEED}, prints one's history. */
public final class Simulate {
  private Simulate() {}

  public static void main(String[] args) {
    if (args[0].equals("replay")) {
      System.out.println(replay(Long.parseLong(args[1])));
      return;
    }
    long seeds = Long.parseLong(args[0]);
    long start = System.nanoTime();
    Map<String, List<Long>> failures = failures(seeds);
    System.out.printf(
        "simulate: %d seeds in %.0f s, %d failures%n",
        seeds,
        (System.nanoTime() - start) / 1e9,
        failures.values().stream().mapToInt(List::size).sum());
    failures.forEach(
        (promise, failed) ->
            System.out.printf("%s: %d seeds, first %d%n", promise, failed.size(), failed.get(0)));
    System.exit(failures.isEmpty() ? 0 : 1);
  }

  /** The seeds that broke each promise. */
  static Map<String, List<Long>> failures(long seeds) {
    return LongStream.rangeClosed(1, seeds)
        .parallel()
        .boxed()
        .flatMap(
            seed ->
                failure(new Run(seed, false))
                    .map(broken -> Map.entry(broken.toString(), seed))
                    .stream())
        .collect(
            groupingBy(
                Map.Entry::getKey,
                TreeMap::new,
                Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }

  static String replay(long seed) {
    Run run = new Run(seed, true);
    Optional<Throwable> failure = failure(run);
    return "seed "
        + seed
        + "\n"
        + run.history()
        + failure.map(Simulate::describe).orElse("every promise held");
  }

  private static String describe(Throwable failure) {
    Throwable cause = requireNonNullElse(failure.getCause(), failure);
    return cause
        + "\n"
        + Arrays.stream(cause.getStackTrace())
            .limit(6)
            .map(frame -> "  at " + frame)
            .collect(joining("\n"));
  }

  private static Optional<Throwable> failure(Run run) {
    try {
      run.play();
      return Optional.empty();
    } catch (AssertionError | RuntimeException e) {
      return Optional.of(e);
    }
  }
}
