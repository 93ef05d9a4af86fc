package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import lustreguard.testing.Await;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeJetpack;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Require;
import lustreguard.testing.Sandbox;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the agent shares with the node's users and with other projects. */
@EndToEnd
@Tag("system")
class SharesIT {
  @AutoClose final Node node = new Node();

  @ParameterizedTest
  @ValueSource(strings = {"share/a", "share/a/reports", "share/a/reports/nodes"})
  void aUsersLinkIsNotFollowed(String link) {
    Sandbox.requireRoot();
    node.box.sh(
        "cd $DIR; mkdir -m 700 private; umask 0; mkdir -p $(dirname %s); %sln -s $DIR/private %1$s"
            .formatted(link, Node.AS_USER));
    node.set("report-dir", node.box.path("share/a/reports"))
        .set("metrics-file", node.box.path(link + "/agent.prom"))
        .startAgent()
        .says("a link that others than root could have made");
    node.evict();

    assertThat(node.box.sh("ls -A $DIR/private")).isEmpty();
  }

  @Test
  void rootsOwnLinkIs() {
    node.box.sh("mkdir $DIR/real; ln -s real $DIR/share");
    node.set("report-dir", node.box.path("share/reports"));

    assertThat(node.record(node.evict()).path("outcome").asText()).isEqualTo("released");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"--force-group=20002 --perms=0660,a+D", "--force-user=20002 --perms=0600,a+D"})
  void aShareThatShowsEveryFileToSomebodyGetsNoPaths(String options) {
    Sandbox.requireRoot();
    Require.command("bindfs");
    node.box.sh(
        "cd $DIR; mkdir disk share; bindfs --chmod-ignore --chown-ignore "
            + options
            + " disk share");
    node.job("exec 3>$M/job/patient-4711; rest");
    node.set("report-dir", node.box.path("share")).record(node.evict());

    assertThat(node.journal()).contains("this share would let others read it");
    assertThat(node.box.sh("grep -rl patient $DIR/disk || true")).isEmpty();
  }

  @Test
  void aPipeHoldsUpNeitherTheAgentNorTheReport() {
    node.box.sh("mkdir $DIR/reports; mkfifo $DIR/reports/nodes");
    node.set("report-dir", node.box.path("reports")).record(node.evict());

    node.box.start(node.launcher() + " report $DIR/reports").says("it is not a directory");
    node.box.start(node.launcher() + " report $DIR/reports/nodes").says("it is not a directory");
  }

  @Test
  void aHookIsLeftAloneWhileItsWriterHasItOpen() {
    String hook = "jetpack/scripts/onPreempt.sh";
    FakeJetpack.install(node, true);
    node.box.write(hook, "");
    node.box.sh("mkfifo $DIR/go");
    node.job(
        "{ echo '#!/bin/sh'; echo ready >&2; read <$DIR/go; echo 'echo the rest'; } >$DIR/" + hook);
    node.startAgent().says("onRedeploy.sh");

    node.box.sh("echo >$DIR/go");
    Await.until(() -> node.box.read(hook).contains("# lustre-guard"));
    assertThat(node.box.read(hook)).endsWith("echo the rest\n");
  }

  @Test
  void onlyRootRaisesAnEventOnRootsSimulator() {
    Sandbox.requireRoot();
    Program simulator =
        node.box.start("exec " + node.launcher() + " simulate --port 0").says("--endpoint");
    String port = simulator.err().replaceFirst("(?s).*127.0.0.1:(\\d+).*", "$1");

    node.job(
        """
        py 'os.setuid(20001)
        body = b"{\\"eventType\\": \\"Preempt\\"}"
        for waits in (False, True):
            peer = socket.socket(); peer.connect((b"127.0.0.1", %s))
            peer.send(b"POST /simulator/events HTTP/1.0\\r\\nContent-Length: %%d\\r\\n\\r\\n" %% len(body) + body)
            assert not waits or b" 403 " in peer.recv(99)
            peer.close()
        rest()'
        """
            .formatted(port));
    node.box.sh(node.launcher() + " simulate --raise Freeze --port " + port);
    assertThat(simulator.says("raised Freeze").err()).doesNotContain("Preempt");
  }
}
