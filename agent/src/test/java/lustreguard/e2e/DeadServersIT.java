package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import lustreguard.testing.Await;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.Fuse;
import lustreguard.testing.Hold;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lustre is healthy, and the server of $DIR/shared is not. */
@EndToEnd
@Tag("system")
class DeadServersIT {
  @AutoClose final Node node = new Node();

  private Fuse fuse;
  private Program server;

  @BeforeEach
  void mountTheShare() {
    fuse = new Fuse(node);
    server = fuse.share("shared");
    node.bystander(Node.IDLE_USER);
  }

  @Test
  void theMountPointMayLieOnIt() {
    node.guardOnly("shared/lustre");
    Program job = node.job("shared/lustre", Hold.OPEN_FILE.script);
    node.startAgent().says("guarding");
    fuse.hang(server);
    node.evict();
    assertThat(job.status()).isEqualTo(Node.TERMINATED);
  }

  @Test
  void everyDirectoryOfTheAgentsMayLieOnIt() {
    Program job = Hold.OPEN_FILE.start(node);
    node.set("state-dir", node.box.path("shared/state"))
        .set("hooks-dir", node.box.path("shared/hooks"))
        .set("report-dir", node.box.path("shared/reports"))
        .set("metrics-file", node.box.path("shared/metrics.prom"))
        .startAgent()
        .says("guarding");
    fuse.hang(server);
    node.evict();
    assertThat(job.status()).isEqualTo(Node.TERMINATED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"state-dir", "report-dir"})
  void itMayHaveDiedBeforeTheAgentStarted(String setting) {
    Hold.OPEN_FILE.start(node);
    fuse.hang(server);
    node.set(setting, node.box.path("shared/agent")).evict();
  }

  @Test
  void aJobThatIsStuckOnItsOwnFuseMountIsFreedToDie() {
    fuse.relay("shared", "sshfs");
    Program job =
        node.job(
            """
            py 'os.setgid(20001); os.setuid(20001); os.chdir(M + "/job")
            os.dup2(os.open(os.environ["DIR"] + "/sshfs/file", os.O_RDONLY), 0x99)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1]); os.write(1, b"ready")
            signal.sigwait([signal.SIGUSR1]); os.read(0x99, 1)'""");
    fuse.hang(server);
    job.signal("USR1");
    Await.until(() -> node.box.read("/proc/" + job.pid() + "/syscall").contains(" 0x99 "));
    node.evict();
    assertThat(job.status()).isNotZero();
    assertThat(server.isRunning()).isTrue();
  }
}
