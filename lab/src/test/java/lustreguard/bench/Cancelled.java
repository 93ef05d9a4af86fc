package lustreguard.bench;

import java.time.Duration;
import lustreguard.testing.CapturedClient;
import lustreguard.testing.Node;
import lustreguard.testing.Sandbox;

/** Whether memory and state-dir level off on a node whose evictions are all called off. */
final class Cancelled {
  // So that 56 events take ten minutes.
  private static final Duration LISTED = Duration.ofSeconds(5);
  private static final Duration BETWEEN = Duration.ofMillis(5700);
  private static final int EVENTS_PER_LINE = 7;

  private Cancelled() {}

  static void report(int events) throws InterruptedException {
    try (Node node = new Node().use(Sandbox.LAUNCHER).set("shield", "on")) {
      // Its client never goes, so each release has work until its event is withdrawn.
      CapturedClient.showIdle(node, "2.17");
      node.set("poll-interval", "").set("report-dir", node.box.path("reports")).startAgent();
      for (int event = 0; event <= events; event++) {
        Thread.sleep(BETWEEN.toMillis());
        if (event % EVENTS_PER_LINE == 0) {
          System.out.printf(
              "cancelled: %.1f MB resident and %s bytes of state after %d events%n",
              Usage.of(node).residentMb(),
              node.box.sh("cat $DIR/state/*.json | wc -c").strip(),
              event);
        }
        String id = node.azure.publish("Preempt");
        Thread.sleep(LISTED.toMillis());
        node.azure.withdraw(id);
      }
    }
  }
}
