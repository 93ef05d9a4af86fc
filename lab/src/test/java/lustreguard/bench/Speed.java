package lustreguard.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalDouble;
import lustreguard.testing.Await;
import lustreguard.testing.Build;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Sandbox;

/** From the poll that carries the notice to the kernel's word, on a fresh agent each time. */
final class Speed {
  private static final String COLUMNS = "%-29s %-24s %-24s %-9s %-10s %-10s %s%n";
  private static final Duration LIMIT = Duration.ofSeconds(60);

  /** The kernel's share: one signal to a known process group, and one unmount. */
  private static final String BARE_KILL =
      """
      py 'os.write(1, b"ready"); open(os.environ["DIR"] + "/go").read()
      os.killpg(%d, 15); libc.umount2(M.encode(), 2)'
      """;

  /** The runs of one contender on one row, in milliseconds. */
  private static final class Runs {
    final List<Double> release = new ArrayList<>();
    final List<Double> acknowledgement = new ArrayList<>();
    final List<String> failures = new ArrayList<>();

    OptionalDouble median() {
      return failures.isEmpty() ? OptionalDouble.of(Speed.median(release)) : OptionalDouble.empty();
    }

    String summary() {
      return failures.isEmpty()
          ? "%.1f (%.1f-%.1f)"
              .formatted(Speed.median(release), Collections.min(release), Collections.max(release))
          : "%s %d/%d"
              .formatted(failures.get(0), failures.size(), failures.size() + release.size());
    }

    String over(Runs other) {
      return median().isPresent() && other.median().isPresent()
          ? "%.2f".formatted(median().getAsDouble() / other.median().getAsDouble())
          : "-";
    }
  }

  private Speed() {}

  static void report(int runs, List<Load> rows, Path released) {
    System.out.printf(
        COLUMNS,
        "ms: median of " + runs + " (range)",
        "this build",
        Bench.BASELINE,
        "of " + Bench.BASELINE,
        "bare kill",
        "times that",
        "then to ack");
    List<String> failures = new ArrayList<>();
    // The stopwatch and the metadata service must not queue behind busy ranks.
    renice(-20);
    for (Load load : rows) {
      Runs current = new Runs();
      Runs earlier = new Runs();
      Runs bare = new Runs();
      // In turns, and each first as often as the other, so that a drift of the machine cancels.
      for (int turn = 0; turn < 2 * runs; turn++) {
        boolean isCurrent = (turn + 1) % 4 < 2;
        timeAgent(load, isCurrent ? Sandbox.LAUNCHER : released, isCurrent ? current : earlier);
        if (turn % 2 == 1) {
          bare.release.add(timeBareKill(load));
        }
      }
      System.out.printf(
          COLUMNS,
          load.title(),
          current.summary(),
          earlier.summary(),
          current.over(earlier),
          "%.1f".formatted(median(bare.release)),
          current.over(bare),
          current.failures.isEmpty() ? "%.1f".formatted(median(current.acknowledgement)) : "-");
      current.failures.forEach(failure -> failures.add(load.title() + ": " + failure));
    }
    renice(0);
    assertThat(failures).as("releases that this build did not finish").isEmpty();
  }

  private static void renice(int priority) {
    // A thread may end meanwhile.
    Build.run(
        "renice --priority $1 -p $(ls /proc/$2/task) || true",
        Integer.toString(priority),
        Long.toString(ProcessHandle.current().pid()));
  }

  private static Node ordinaryNode() {
    Node node = new Node();
    node.box.sh("renice --priority 0 -p 1");
    return node;
  }

  private static void timeAgent(Load load, Path launcher, Runs runs) {
    try (Node node = ordinaryNode().use(launcher)) {
      Program agent = node.set("poll-interval", "").set("grace-preempt", "").startAgent();
      node.azure.awaitPolls(1);
      load.start(node);
      long polls = node.azure.polls();
      Await.until(() -> node.azure.polls() >= polls + 2 || !agent.isRunning());
      String event = node.azure.publish("Preempt");
      long published = System.nanoTime();
      while (!node.lustre().goesWithin(Duration.ofSeconds(1))) {
        if (!agent.isRunning() || System.nanoTime() - published > LIMIT.toNanos()) {
          runs.failures.add(failure(agent));
          return;
        }
      }
      long gone = System.nanoTime();
      Await.until(() -> node.azure.approvals.containsKey(event) || !agent.isRunning());
      if (!agent.isRunning()) {
        runs.failures.add(failure(agent));
        return;
      }
      node.assertAcknowledged(event);
      runs.release.add(millis(gone - node.azure.firstServed.get(event)));
      runs.acknowledgement.add(millis(node.azure.approvals.get(event).nanoTime() - gone));
    }
  }

  private static String failure(Program agent) {
    if (agent.isRunning()) {
      return "over " + LIMIT.toSeconds() + " s";
    }
    return agent.toString().contains("OutOfMemoryError")
        ? "out of memory"
        : "exit " + agent.status();
  }

  private static double timeBareKill(Load load) {
    try (Node node = ordinaryNode()) {
      node.box.sh("mkfifo $DIR/go");
      node.job(BARE_KILL.formatted(load.start(node).pid()));
      long notice = System.nanoTime();
      Files.writeString(node.box.reach("go"), "\n");
      assertThat(node.lustre().goesWithin(LIMIT)).isTrue();
      return millis(System.nanoTime() - notice);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static double millis(long nanos) {
    return nanos / 1e6;
  }

  private static double median(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }
}
