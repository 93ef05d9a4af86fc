package lustreguard.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From a node that 1.0.0's own scripts and blobs set up, to this version, and back. */
@Tag("system")
class UpgradeIT {
  private static final String LIFE =
      """
      set -e
      converge() {
          ln -sfT $1/blobs /fake/locker
          echo "converging to $1"
          for script in /fake/$1/spec/scripts/*.sh; do bash $script || return; done
      }
      report() {
          until lustre-guard check >/tmp/findings; do
              ((SECONDS < 240)) || { cat /tmp/findings /fake/journal; exit 1; }
          done
          echo "protected, $(lustre-guard settings | grep ^grace-preempt)," \\
              "others' hooks: $(grep -rh 'another project' /opt/cycle/jetpack/scripts | grep -c .)," \\
              "the job is in $(readlink /proc/$job/cwd), installer: $(test -e $current/install && echo yes || echo no)"
      }
      current=/opt/lustre-guard/current
      /host/bin/ip link set lo up
      converge first || echo "the converge failed"
      $(readlink -f $current)/bin/lustre-guard simulate --port 8169 >/dev/null 2>&1 &
      converge next
      (cd /lustre && exec /host/bin/sleep infinity) &
      job=$!
      report
      grep -c nofail /etc/fstab || true
      converge first
      report
      converge next
      report
      """;

  @Test
  void theJobTheSettingsAndOthersHooksOutlastBoth(@TempDir Path directory) throws Exception {
    FakeNode node = new FakeNode(directory.resolve("node"));
    Checkout.packFirstRelease(directory.resolve("first"));
    Checkout.copyProject(directory.resolve("next"));
    Checkout.pack(directory.resolve("next")).succeeded();
    for (String version : List.of("first", "next")) {
      Path project = directory.resolve(version);
      Checkout.copy(project.resolve("blobs"), node.path("/fake/" + version + "/blobs"));
      Checkout.copy(
          project.resolve("specs/default/cluster-init"), node.path("/fake/" + version + "/spec"));
    }
    node.link("/usr/bin/mount.lustre", "/fake/bin/mount.lustre");
    node.write("/fake/module", "");
    node.writeProgram("/opt/cycle/jetpack/scripts/onTerminate.sh", "echo another project\n");
    node.set("amlfs.mgs_ip", "10.0.0.4");
    node.set(
        "lustre_guard",
        """
        {"endpoint": "http://127.0.0.1:8169", "mount": "/lustre", "grace_preempt": "2s",
         "jetpack_home": "/opt/cycle/jetpack"}""");

    String kept = "protected, grace-preempt = 2s, others' hooks: 1, the job is in /lustre";
    assertThat(node.shell(LIFE).succeeded())
        .containsSubsequence(
            "of the agent is running",
            "Invalid argument",
            "the converge failed",
            kept + ", installer: yes\n0\n",
            kept + ", installer: no",
            kept + ", installer: yes");
  }
}
