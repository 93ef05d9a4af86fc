package lustreguard.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import lustreguard.testing.CapturedClient;
import lustreguard.testing.FakeAzure;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Sandbox;

/** What it costs to give up hundreds of OSTs, from the notice until each is active again. */
final class GivingUp {
  static final int OSTS = 500;
  private static final int NOTICE_SECONDS = 20;
  private static final Duration REHEARSAL = Duration.ofSeconds(5);

  private GivingUp() {}

  static void report(int runs) throws InterruptedException {
    for (int run = 0; run < runs; run++) {
      try (Node node = new Node().use(Sandbox.LAUNCHER).set("poll-interval", "")) {
        CapturedClient.showIdle(node, "2.17");
        CapturedClient.growTo(node, OSTS);
        node.startAgent();
        Thread.sleep(REHEARSAL.toMillis());
        node.box.sh("sed -i c67108864 /sys/fs/lustre/osc/*/cur_dirty_bytes");
        measure(node, watchActive(node));
      }
    }
  }

  /** Prints the time once each OST's {@code active} has been written twice. */
  private static Program watchActive(Node node) {
    return node.job(
        """
        py 'import collections, glob, struct
        watch = libc.inotify_init(); IN_CLOSE_WRITE = 8; IN_MODIFY = 2
        files = glob.glob("/sys/fs/lustre/osc/*/active")
        writes = {libc.inotify_add_watch(watch, file.encode(), IN_CLOSE_WRITE | IN_MODIFY): 0 for file in files}
        print("ready", flush=True)
        while min(writes.values()) < 2:
            for file, mask, _, _ in struct.iter_unpack("iIII", os.read(watch, 65536)):
                writes[file] += mask == IN_CLOSE_WRITE
        assert all(open(file).read() == "1\\n" for file in files)
        print(time.time())'
        """);
  }

  private static void measure(Node node, Program watcher) throws InterruptedException {
    double before = Usage.cpuSeconds(node);
    long deadline = Instant.now().getEpochSecond() + NOTICE_SECONDS;
    node.azure.publish("Preempt", NOTICE_SECONDS, List.of(FakeAzure.VM));
    long threads = 0;
    while (watcher.isRunning() && Instant.now().getEpochSecond() < deadline + NOTICE_SECONDS) {
      threads = Math.max(threads, Usage.threads(node));
      Thread.sleep(200);
    }
    double cpu = Usage.cpuSeconds(node) - before;
    double spare =
        deadline - Double.parseDouble(watcher.succeeds().out().replace("ready", "").strip());
    System.out.printf(
        "giving up %d OSTs: %.2f CPU s, %d threads, %.1f s before the deadline%n",
        OSTS, cpu, threads, spare);
    assertThat(spare).as("the time to spare").isPositive();
  }
}
