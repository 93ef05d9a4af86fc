package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import lustreguard.testing.Await;
import lustreguard.testing.CapturedClient;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.Fixtures;
import lustreguard.testing.Node;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The real agent, on a copy of a real client's files. */
@EndToEnd
class TuningIT {
  private static final String STATAHEAD = "llite/*/statahead_timeout";
  private static final String DIRTY_LIMIT = "osc/*/max_dirty_mb";
  private static final String LOCK_AGE = "ldlm/namespaces/lustrefs-*/lru_max_age";

  @AutoClose final Node node = new Node();

  private String values(String files) {
    return node.box.sh("sort -u /sys/fs/lustre/" + files).strip();
  }

  private void await(String files, String value) {
    Await.until(() -> values(files).equals(value), () -> values(files) + "\n" + node.journal());
  }

  @Test
  void aSecondAgentUndoesNothingAndAStopPutsAllBack() {
    CapturedClient.showIdle(node, "2.17");
    String limit = values(DIRTY_LIMIT);
    node.set("shield", "on").startAgent();
    await(STATAHEAD, "1");
    await(DIRTY_LIMIT, "2");

    assertThat(node.command("run").says("another agent is running").status()).isNotZero();
    assertThat(List.of(values(STATAHEAD), values(DIRTY_LIMIT))).containsExactly("1", "2");

    node.agent().signal("TERM");
    node.agent().status();
    assertThat(List.of(values(STATAHEAD), values(DIRTY_LIMIT))).containsExactly("30", limit);
    assertThat(Fixtures.json(node.box.read("state/tuned.json")).get("changes")).isEmpty();
  }

  /** The file is what 1.1.0 wrote with {@code lock-age = 5s}. */
  @Test
  void whatTheLastReleaseHadChangedIsPutBack() {
    CapturedClient.showIdle(node, "2.15");
    node.box.sh("sed -i c5000 /sys/fs/lustre/" + LOCK_AGE);
    String boot = node.box.read("/proc/sys/kernel/random/boot_id").strip();
    node.box.write(
        "state/tuned.json",
        Fixtures.resource("1.1.0/state/tuned.json")
            .replace("6106fdef-7a5d-4cc5-a7a1-fde9e6353c20", boot));
    node.startAgent();
    await(LOCK_AGE, "3900000");
  }
}
