package lustreguard.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import lustreguard.testing.CapturedClient;
import lustreguard.testing.FakeJetpack;
import lustreguard.testing.Node;
import lustreguard.testing.NotifySocket;
import lustreguard.testing.Sandbox;

/** What the agent costs while nothing happens, by the kernel's counters for all of its threads. */
final class Idle {
  // As in the service's unit.
  private static final String WATCHDOG_USEC = "30000000";
  private static final int MANY_OSTS = 64;
  // One that shared its core with the next agent's start would compile less, and so look smaller.
  private static final Duration REHEARSAL = Duration.ofSeconds(4);

  private record Usage(long nanoTime, double residentMb, long cpuNanos, long wakeUps) {
    static Usage of(Node node) {
      String process = "/proc/" + node.agent().pid();
      return new Usage(
          System.nanoTime(),
          sum(node, "awk '/^VmRSS/ { print $2 }' " + process + "/status") * 1024 / 1e6,
          sum(node, "cut -d ' ' -f 1 " + process + "/task/*/schedstat"),
          sum(node, "awk '/^voluntary/ { print $2 }' " + process + "/task/*/status"));
    }

    String since(Usage before) {
      double nanos = nanoTime - before.nanoTime;
      return "%.1f MB resident, %.3f%% of a core, %.1f wake-ups a second"
          .formatted(
              residentMb,
              100 * (cpuNanos - before.cpuNanos) / nanos,
              1e9 * (wakeUps - before.wakeUps) / nanos);
    }

    private static long sum(Node node, String command) {
      return node.box.sh(command).lines().mapToLong(Long::parseLong).sum();
    }
  }

  private record Row(String name, Node node) {
    void start() throws InterruptedException {
      FakeJetpack.install(node, true);
      node.set("poll-interval", "").startAgent(NotifySocket.on(node).environment(WATCHDOG_USEC));
      Thread.sleep(REHEARSAL.toMillis());
    }
  }

  private Idle() {}

  /** All at once. Warms up for the period, then measures for as long again. */
  static void report(Duration period, Path released) throws InterruptedException {
    try (Node current = new Node().use(Sandbox.LAUNCHER);
        Node shielded = new Node().use(Sandbox.LAUNCHER).set("shield", "on");
        Node large = new Node().use(Sandbox.LAUNCHER).set("shield", "on");
        Node earlier = new Node().use(released)) {
      CapturedClient.showIdle(shielded, "2.17");
      CapturedClient.showIdle(large, "2.17");
      CapturedClient.growTo(large, MANY_OSTS);
      List<Row> rows =
          List.of(
              new Row("this build", current),
              new Row("shielded, 2 OSTs", shielded),
              new Row("shielded, " + MANY_OSTS + " OSTs", large),
              new Row("1.0.0", earlier));
      for (Row row : rows) {
        row.start();
      }
      Thread.sleep(period.toMillis());
      List<Usage> before = rows.stream().map(row -> Usage.of(row.node())).toList();
      Thread.sleep(period.toMillis());
      for (int i = 0; i < rows.size(); i++) {
        Row row = rows.get(i);
        System.out.printf(
            "idle, %-18s %s%n", row.name() + ":", Usage.of(row.node()).since(before.get(i)));
      }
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
