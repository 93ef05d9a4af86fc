package lustreguard.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import lustreguard.testing.Node;
import lustreguard.testing.Sandbox;

/** From the poll that carries the notice to the kernel's word, on a fresh agent each time. */
final class Speed {
  /** The steps that AWS's guide to FSx for Lustre on Spot instances gives. */
  private static final String PEER =
      """
      m=$DIR/lustre
      while mountpoint -q "$m"; do
          fuser -kMm -TERM "$m" || true; sleep 2
          fuser -kMm -KILL "$m" || true; sleep 2
          umount -c "$m" || true
      done
      """;

  private static final Duration LIMIT = Duration.ofMinutes(2);

  private record Load(String name, int ranks, int filesEach) {
    void start(Node node) {
      node.job(
          "py 'files = [open(M + \"/job/data\") for _ in range("
              + filesEach
              + ")]\nfor _ in range("
              + (ranks - 1)
              + "):\n  if os.fork() == 0: time.sleep(600)\nrest()'");
    }
  }

  private Speed() {}

  static void report(int runs) {
    System.out.printf(
        "%-26s %10s %22s %8s %12s %12s%n",
        "median of " + runs + ", in ms",
        "peer",
        "agent (least, most)",
        "faster",
        "to ack",
        "bare kill");
    for (Load load :
        List.of(
            new Load("one holder", 1, 1),
            new Load("176 ranks, 35,200 files", 176, 200),
            new Load("1,760 ranks, 352,000 files", 1760, 200))) {
      List<Double> peer = new ArrayList<>();
      List<Double> floor = new ArrayList<>();
      List<Double> release = new ArrayList<>();
      List<Double> acknowledgement = new ArrayList<>();
      for (int run = 0; run < runs; run++) {
        timeAgent(load, release, acknowledgement);
        peer.add(timeScript(load, PEER));
        floor.add(timeScript(load, "umount -n -l $DIR/lustre; kill -TERM -- -$(cat $DIR/group)"));
      }
      System.out.printf(
          "%-26s %10.0f %8.1f (%5.1f, %5.1f) %7.0fx %12.1f %12.1f%n",
          load.name(),
          median(peer),
          median(release),
          Collections.min(release),
          Collections.max(release),
          median(peer) / median(release),
          median(acknowledgement),
          median(floor));
    }
  }

  private static void timeAgent(Load load, List<Double> release, List<Double> acknowledgement) {
    try (Node node = new Node().use(Sandbox.LAUNCHER)) {
      node.set("poll-interval", "").set("grace-preempt", "").startAgent();
      load.start(node);
      node.azure.awaitPolls(2);
      String event = node.azure.publish("Preempt");
      assertThat(node.lustre().goesWithin(LIMIT)).isTrue();
      long released = System.nanoTime();
      node.assertAcknowledged(event);
      release.add(millis(released - node.azure.firstServed.get(event)));
      acknowledgement.add(millis(node.azure.approvals.get(event).nanoTime() - released));
    }
  }

  private static double timeScript(Load load, String script) {
    try (Node node = new Node().use(Sandbox.LAUNCHER)) {
      load.start(node);
      node.box.sh("pgrep -o python3 >$DIR/group; mkfifo $DIR/go");
      node.box.start("echo waiting; read <$DIR/go || true\n" + script).says("waiting");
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
