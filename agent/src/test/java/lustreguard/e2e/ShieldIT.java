package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import lustreguard.testing.Await;
import lustreguard.testing.CapturedClient;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeAzure;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EndToEnd
class ShieldIT {
  // More than the agent's other timers bring about before a wait gives up.
  private static final int LOOKS = 8;

  @AutoClose final Node node = new Node().set("shield", "on");

  /** Prints a line each time that an OST's count of unwritten bytes is opened. */
  private Program watchCounter() {
    return node.job(
        """
        py 'import glob
        watch = libc.inotify_init(); IN_OPEN = 0x20
        counter = glob.glob("/sys/fs/lustre/osc/*/cur_dirty_bytes")[0]
        assert libc.inotify_add_watch(watch, counter.encode(), IN_OPEN) > 0
        print("ready", flush=True)
        while os.read(watch, 4096): print("opened", flush=True)'
        """);
  }

  /** The rehearsal opens the same counters, and would pass for the shield. */
  private void awaitEndOfRehearsal() {
    Await.until(() -> node.box.sh("grep -shx rehearsal /proc/*/task/*/comm || :").isEmpty());
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 500})
  void itKeepsLookingWhilePollsHangOrFail(int status) {
    CapturedClient.showIdle(node, "2.17");
    node.startAgent();
    awaitEndOfRehearsal();
    node.azure.pollFaults.addAll(Collections.nCopies(10_000, new FakeAzure.Fault(status, "")));
    Await.until(() -> node.azure.pollFaults.size() < 9_995);
    Program watcher = watchCounter();
    Await.until(() -> watcher.out().lines().count() > LOOKS, node::journal);
    assertThat(node.azure.pollFaults.peek()).as("the outage has not ended").isNotNull();
  }
}
