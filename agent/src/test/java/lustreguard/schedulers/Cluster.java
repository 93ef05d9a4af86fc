package lustreguard.schedulers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import lustreguard.testing.Await;
import lustreguard.testing.Build;
import lustreguard.testing.Fixtures;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Require;
import lustreguard.testing.Sandbox;

/**
 * A cluster on one host with no network, on Debian's packages of the schedulers. They are unpacked
 * over /usr, /etc and /var inside its namespaces, so nothing is installed on the machine.
 */
final class Cluster implements AutoCloseable {
  private static final Path PACKAGES = Path.of("target/scheduler-packages").toAbsolutePath();
  private static final String SIMULATE = Sandbox.word(Sandbox.LAUNCHER) + " simulate";

  final Node node;
  private final Program azure;

  Cluster(String scheduler) throws IOException {
    this(scheduler, "");
  }

  /** The variables are for the scheduler's script. */
  Cluster(String scheduler, String variables) throws IOException {
    Sandbox.requireRoot();
    download();
    node = new Node("--net", "--uts", "--ipc");
    try {
      node.box
          .start(
              "PACKAGES="
                  + Sandbox.word(PACKAGES + "/root")
                  + "\n"
                  + Fixtures.resource("schedulers/overlay.sh"))
          .succeeds();
      azure = node.box.start("exec " + SIMULATE);
      if (variables.contains("cgroup")) {
        Program mount =
            node.box.start(
                "mkdir $DIR/freezer; mount -n -t cgroup -o freezer freezer $DIR/freezer");
        Require.that(mount.status() == 0, "the freezer cgroup (" + mount.err().strip() + ")");
      }
      sh(variables + "\n" + Fixtures.resource("schedulers/" + scheduler + ".sh"));
      azure.says("simulating");
      node.set("endpoint", "http://127.0.0.1:8169").set("grace-preempt", "10s");
    } catch (AssertionError | RuntimeException e) {
      close();
      throw e;
    }
  }

  private static synchronized void download() {
    Require.command("apt-get");
    Build.run(Fixtures.resource("schedulers/download.sh"), PACKAGES.toString());
  }

  String sh(String script) {
    return node.box.sh(script).strip();
  }

  /** Waits until the command prints something that matches. */
  void await(String command, String regex) {
    Await.until(
        () -> sh(command + " || true; sleep 0.2").matches("(?s)" + regex),
        () -> command + " printed " + sh(command + " 2>&1 || true"));
  }

  Program startAgent() {
    return node.launchAgent("").says("is watching");
  }

  /** Returns the agent, once Azure has its acknowledgement and the kernel agrees. */
  Program evict() {
    Program agent = beginEviction("Preempt").says("acknowledged");
    assertThat(node.isReleased()).isTrue();
    return agent;
  }

  Program beginEviction(String type) {
    startAgent();
    return raise(type);
  }

  /** Returns the agent. */
  Program raise(String type) {
    sh(SIMULATE + " --raise " + type + " --notice 5m");
    return node.agent();
  }

  /** What a boot does to the agent: its state and the event are gone, and Lustre is mounted. */
  Program reboot() {
    node.agent().crash();
    azure.crash();
    sh("rm $DIR/state/*.json; umount -n $DIR/lustre");
    node.guard("lustre");
    node.box.start("exec " + SIMULATE).says("simulating");
    return startAgent();
  }

  @Override
  public void close() {
    if (node.box.exists("cgroup")) {
      node.box.start(Fixtures.resource("schedulers/cgroup-cleanup.sh")).status();
    }
    node.close();
  }
}
