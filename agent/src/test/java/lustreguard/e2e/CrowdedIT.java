package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Arrays;
import lustreguard.testing.Crowd;
import lustreguard.testing.Hold;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Sandbox;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** A large node has to fit into the agent's heap, and must not make it guess. Nothing is timed. */
@Isolated
@Tag("system")
class CrowdedIT {
  @AutoClose final Node node = new Node().use(Sandbox.LAUNCHER);

  @BeforeEach
  void startAUserWhomASweepWouldKill() {
    Sandbox.requireRoot();
    node.bystander(Node.IDLE_USER);
  }

  private void assertEvicts(Program job) {
    node.evict();
    assertThat(job.status()).as(node.journal()).isEqualTo(Node.TERMINATED);
    assertThat(node.agent().isRunning()).as(node.journal()).isTrue();
  }

  @Test
  void manyNamespacesOfManyMounts() {
    Crowd.homes(node, 500);
    Crowd.containers(node, 176);
    Program job = Hold.OPEN_FILE.start(node);
    node.startAgent().says("guarding");
    node.command("release --dry-run").succeeds().says("pid " + job.pid());
    node.assertUntouched(job);
    assertEvicts(job);
  }

  @Test
  void thousandsOfOtherMounts() {
    node.startAgent();
    Crowd.homes(node, 5000);
    assertEvicts(Hold.OPEN_FILE.start(node));
  }

  @Test
  void aThousandBindsAreAllSealedAndAllRestored() {
    Crowd.binds(node, "lustre", "projects", 1000);
    String before = node.mounts();
    assertEvicts(node.job("projects/999", Hold.OPEN_FILE.script));
    assertThat(node.mounts().lines())
        .hasSize(1001)
        .allMatch(mount -> mount.contains("lustre-guard-seal"));
    node.command("restore").succeeds();
    assertThat(node.mounts()).isEqualTo(before);
  }

  @Test
  void theLastOfAHundredThousandDescriptors() {
    // The limit is for each table, and a thread can have a table of its own.
    assertEvicts(
        node.job(
            """
            ulimit -n 4096
            py 'for _ in range(4000): os.dup(0)
            copied = threading.Barrier(2)
            def keep(name):
                assert libc.unshare(0x400) == 0
                os.open(name, os.O_RDONLY); copied.wait(); time.sleep(600)
            for name in ["/dev/null"] * 23 + [M + "/job/data"]:
                threading.Thread(target=keep, args=[name]).start(); copied.wait()
            rest()'"""));
  }

  @Test
  void aJobThatHasTakenEveryPid() {
    int[] kernel =
        Arrays.stream(System.getProperty("os.version").split("\\D+"))
            .limit(2)
            .mapToInt(Integer::parseInt)
            .toArray();
    assumeTrue(
        Arrays.compare(kernel, new int[] {6, 14}) >= 0,
        "before Linux 6.14, pid_max is the whole machine's");
    node.startAgent().says("guarding");
    // Whatever pid comes free, the job takes that too.
    Program job =
        node.job(
            """
            echo 600 >/proc/sys/kernel/pid_max
            py 'signal.signal(15, signal.SIG_IGN); signal.signal(signal.SIGCHLD, signal.SIG_IGN); os.chdir(M)
            while True:
                try:
                    if os.fork() == 0: time.sleep(600)
                except BlockingIOError:
                    if os.fstat(1).st_size == 0: os.write(1, b"ready")
                    time.sleep(0.001)'""");
    node.evict();
    assertThat(job.status()).as(node.journal()).isEqualTo(Node.KILLED);
    assertThat(node.agent().isRunning()).as(node.journal()).isTrue();
    node.assertSealed("lustre");
  }
}
