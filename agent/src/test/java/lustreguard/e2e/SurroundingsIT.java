package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import lustreguard.testing.Await;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeJetpack;
import lustreguard.testing.Hold;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the caller brings along: a umask, a PATH or none, and more files of settings. */
@EndToEnd
@Tag("system")
class SurroundingsIT {
  @AutoClose final Node node = new Node();

  @ParameterizedTest
  @ValueSource(strings = {"077", "000"})
  void theUmaskChangesNoMode(String umask) {
    FakeJetpack.install(node, true);
    node.set("report-dir", node.box.path("site/reports"))
        .set("metrics-file", node.box.path("textfile/agent.prom"))
        .startAgent("sh -c 'umask " + umask + "; exec \"$@\"' sh");
    node.record(node.azure.publish("Preempt"));
    Await.until(() -> node.box.exists("textfile/agent.prom"));

    assertThat(modes("site site/reports state textfile jetpack/scripts")).matches("(755 )+");
    assertThat(modes("site/reports/*.json state/release.json textfile/agent.prom"))
        .matches("(644 )+");
    assertThat(modes("state/control jetpack/scripts/on*.sh")).matches("(700 )+");
    assertThat(modes("lustre")).isEqualTo("555 ");
    assertThat(node.box.sh("find $DIR/state -name control -prune -o -perm /022 -print")).isEmpty();
  }

  private String modes(String names) {
    return node.box.sh("cd $DIR; stat --printf '%a ' " + names);
  }

  @Test
  void restoreNeedsNoPath() {
    String before = node.mounts();
    node.command("release").succeeds();
    node.box.sh("env -i " + node.commandLine("restore"));
    assertThat(node.mounts()).isEqualTo(before);
  }

  @Test
  void jetpacksHookNeedsNoPath() {
    FakeJetpack.install(node, true);
    node.box.write(
        "jetpack/scripts/onPreempt.sh", "#!/usr/bin/env bash\ntouch " + node.box.path("theirs\n"));
    Hold.OPEN_FILE.start(node);
    node.startAgent().crash();
    String event = node.azure.publish("Preempt");
    node.box.sh("env -i $DIR/jetpack/scripts/onPreempt.sh");
    assertThat(node.isReleased()).isTrue();
    assertThat(node.box.exists("theirs")).isTrue();
    assertThat(node.box.read("jetpack/calls")).contains("log lustre-guard: Preempt " + event);
  }

  @Test
  void laterFilesOfSettingsOverrideEarlierOnesAndFlagsOverrideAll() {
    node.set("grace", "1s").set("vm-name", "from-the-file").set("spare-user", "20003");
    node.box.write("agent.conf.d/20-team.conf", "grace = 3s\nnode-name = from-the-team\n");
    node.box.write("agent.conf.d/10-site.conf", "grace = 2s\nspare-user = 20004\n");
    node.box.write("agent.conf.d/30-old.conf.rpmsave", "grace = 4s\n");
    JsonNode settings = node.command("settings --json --node-name from-a-flag").succeeds().json();
    assertThat(settings.path("grace")).hasToString("[\"3s\"]");
    assertThat(settings.path("spare-user")).hasToString("[\"20004\"]");
    assertThat(settings.path("vm-name")).hasToString("[\"from-the-file\"]");
    assertThat(settings.path("node-name")).hasToString("[\"from-a-flag\"]");

    node.box.write("agent.conf.d/15-typo.conf", "\ngrase = 1s\n");
    Program refused = node.command("run");
    assertThat(refused.status()).isEqualTo(2);
    assertThat(refused.err()).contains("agent.conf.d/15-typo.conf:2: unknown setting \"grase\"");
  }

  @Test
  void theDefaultFileHasADirectoryEvenWhenItIsMissing() {
    node.box.write("etc/lustre-guard.conf.d/site.conf", "endpoint = " + node.azure.endpoint());
    // The JVM's own files may be under /etc.
    node.box.sh("cp -a /etc/java* $DIR/etc || true; mount -n --bind $DIR/etc /etc");
    assertThat(node.box.sh(node.launcher() + " settings")).contains(node.azure.endpoint());
  }
}
