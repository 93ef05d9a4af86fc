package lustreguard.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import lustreguard.testing.FakeJetpack;
import lustreguard.testing.Node;
import lustreguard.testing.Sandbox;

/** What the agent costs while nothing happens, by the kernel's counters for all of its threads. */
final class Idle {
  private record Usage(double residentMb, long cpuNanos, long wakeUps) {
    static Usage of(Node node) {
      String process = "/proc/" + node.agent().pid();
      return new Usage(
          sum(node, "awk '/^VmRSS/ { print $2 }' " + process + "/status") * 1024 / 1e6,
          sum(node, "cut -d ' ' -f 1 " + process + "/task/*/schedstat"),
          sum(node, "awk '/^voluntary/ { print $2 }' " + process + "/task/*/status"));
    }

    private static long sum(Node node, String command) {
      return node.box.sh(command).lines().mapToLong(Long::parseLong).sum();
    }
  }

  private Idle() {}

  /** Warms up for the period, then measures for as long again. */
  static void report(Duration period) throws InterruptedException {
    try (Node node = new Node().use(Sandbox.LAUNCHER)) {
      FakeJetpack.install(node, true);
      node.set("poll-interval", "").startAgent();
      Thread.sleep(period.toMillis());
      Usage before = Usage.of(node);
      Thread.sleep(period.toMillis());
      Usage after = Usage.of(node);
      System.out.printf(
          "idle: %.1f MB resident, %.3f%% of a core, %.1f wake-ups a second%n",
          after.residentMb(),
          100.0 * (after.cpuNanos() - before.cpuNanos()) / period.toNanos(),
          (after.wakeUps() - before.wakeUps()) / (double) period.toSeconds());
    }
  }

  static void soak(int polls) throws InterruptedException {
    try (Node node = new Node().use(Sandbox.LAUNCHER)) {
      FakeJetpack.install(node, true);
      node.set("poll-interval", "1ms").startAgent();
      for (int tenth = 1; tenth <= 10; tenth++) {
        while (node.azure.polls() < (long) polls * tenth / 10) {
          assertThat(node.agent().isRunning()).isTrue();
          Thread.sleep(100);
        }
        System.out.printf(
            "soak: %.1f MB resident after %d polls%n",
            Usage.of(node).residentMb(), node.azure.polls());
      }
    }
  }
}
