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

/**
 * Plays the seeds up to {@code LAST [FIRST]}, or with {@code replay SEED}, prints one's history.
 */
public final class Simulate {
  private static final long BATCH = 20_000;

  private Simulate() {}

  public static void main(String[] args) {
    if (args[0].equals("replay")) {
      System.out.println(replay(Long.parseLong(args[1])));
      return;
    }
    long seeds = Long.parseLong(args[0]);
    long start = System.nanoTime();
    int failed = 0;
    for (long done = args.length > 1 ? Long.parseLong(args[1]) - 1 : 0; done < seeds; ) {
      long last = Math.min(seeds, done + BATCH);
      for (Map.Entry<String, List<Long>> broken : failures(done + 1, last).entrySet()) {
        List<Long> found = broken.getValue();
        failed += found.size();
        System.out.printf(
            "%s: %d seeds, of which the first are %s%n",
            broken.getKey(), found.size(), found.subList(0, Math.min(found.size(), 20)));
      }
      done = last;
      System.out.printf(
          "simulate: up to seed %d in %.0f s, %d failures%n",
          done, (System.nanoTime() - start) / 1e9, failed);
    }
    Coverage.counts().forEach((what, count) -> System.out.printf("%12d  %s%n", count, what));
    System.exit(failed == 0 ? 0 : 1);
  }

  /** The seeds that broke each promise. */
  static Map<String, List<Long>> failures(long first, long last) {
    return LongStream.rangeClosed(first, last)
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
