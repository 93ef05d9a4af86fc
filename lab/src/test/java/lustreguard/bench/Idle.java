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
        Node shielded = withShield(2);
        Node large = withShield(MANY_OSTS);
        Node huge = withShield(GivingUp.OSTS).set("lock-age", "5s");
        Node earlier = new Node().use(released)) {
      huge.set("metrics-file", huge.box.path("metrics.prom"));
      List<Row> rows =
          List.of(
              new Row("this build", current),
              new Row("shielded, 2 OSTs", shielded),
              new Row("shielded, " + MANY_OSTS + " OSTs", large),
              new Row("the same, " + GivingUp.OSTS + " OSTs, lock-age, metrics", huge),
              new Row(Bench.BASELINE, earlier));
      for (Row row : rows) {
        row.start();
      }
      Thread.sleep(period.toMillis());
      List<Usage> before = rows.stream().map(row -> Usage.of(row.node())).toList();
      Thread.sleep(period.toMillis());
      for (int i = 0; i < rows.size(); i++) {
        Row row = rows.get(i);
        System.out.printf(
            "idle, %-39s %s%n", row.name() + ":", Usage.of(row.node()).since(before.get(i)));
      }
    }
  }

  private static Node withShield(int osts) {
    Node node = new Node().use(Sandbox.LAUNCHER).set("shield", "on");
    CapturedClient.showIdle(node, "2.17");
    CapturedClient.growTo(node, osts);
    return node;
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
