package lustreguard.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * From a node that 1.0.0's own scripts and blobs set up, to this version by either route, and back.
 */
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
              ((SECONDS < 280)) || { cat /tmp/findings /fake/journal; exit 1; }
          done
          echo "$(grep -o 'version .* is running' /tmp/findings), $(lustre-guard settings | grep ^grace-preempt)," \\
              "others' hooks: $(grep -rh 'another project' /opt/cycle/jetpack/scripts | grep -c .)," \\
              "the job is in $(readlink /proc/$job/cwd), scripts:" $(cd /opt/cycle/jetpack/scripts && echo *.sh)
      }
      /host/bin/ip link set lo up
      converge first || echo "the converge failed"
      $(readlink -f /opt/lustre-guard/current)/bin/lustre-guard simulate --port 8169 >/dev/null 2>&1 &
      cp /fake/config/lustre_guard /fake/old-keys
      sed -i 's/}$/, "shield": false, "lock_age": "2 min", "webhook_format": "Teams"}/' /fake/config/lustre_guard
      converge next
      (cd /lustre && exec /host/bin/sleep infinity) &
      job=$!
      report
      grep -c nofail /etc/fstab || true
      grep -E '^(shield|lock-age|webhook-format)' /etc/lustre-guard.conf

      converge first || echo "the new keys are refused"
      report

      # The rollback, as docs/admin/upgrade.md gives it.
      cp /fake/old-keys /fake/config/lustre_guard
      systemctl stop lustre-guard.service
      lustre-guard hook --remove
      converge first
      report

      tar -xf /fake/next/blobs/*-linux-x64.tar.gz -C /tmp
      /tmp/lustre-guard-*/install
      report

      test -e /metrics.prom
      /opt/lustre-guard/uninstall
      echo "left:" $(find /metrics.prom /opt/cycle/jetpack/scripts -type f 2>/dev/null)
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
         "jetpack_home": "/opt/cycle/jetpack", "metrics_file": "/metrics.prom"}""");

    String kept =
        "version %s is running, grace-preempt = 2s, others' hooks: 1, the job is in /lustre, scripts: %s\n";
    String first = kept.formatted("1.0.0", "onPreempt.sh onTerminate.sh");
    String next =
        kept.formatted(Checkout.VERSION, "onPreempt.sh onReboot.sh onRedeploy.sh onTerminate.sh");
    assertThat(node.shell(LIFE).succeeded())
        .containsSubsequence(
            "of the agent is running",
            "Invalid argument",
            "the converge failed",
            next + "0\nshield = off\nlock-age = 120s\nwebhook-format = teams\n",
            "the new keys are refused",
            next,
            first,
            next,
            "left: /opt/cycle/jetpack/scripts/onTerminate.sh\n");
  }
}
