package lustreguard.install;

import static lustreguard.install.FakeAgent.CONFIG;
import static lustreguard.install.FakeAgent.UNIT;
import static lustreguard.install.FakeAgent.UNPACKED;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The tarball's ./install and the uninstaller, on a node without CycleCloud. */
class InstallerTest {
  private static final String INSTALL = "PATH= " + UNPACKED + "/install";
  private static final String WANTS = "/etc/systemd/system/multi-user.target.wants/";

  private FakeNode node;
  private FakeAgent agent;

  @BeforeEach
  void makeNode(@TempDir Path root) throws Exception {
    node = new FakeNode(root);
    agent = new FakeAgent(node);
    node.write("/tmp/site.conf", "grace = 9s\n");
    Files.delete(node.path("/opt/cycle/jetpack/bin/jetpack"));
  }

  private Result install(String flags) throws Exception {
    return node.shell("cd /tmp; " + INSTALL + " " + flags);
  }

  @Test
  void installsOnceAndNeedsNeitherItsDirectoryNorTheFileAfterwards() throws Exception {
    install("--config site.conf").succeeded();
    install("").succeeded();
    assertThat(node.calls("systemctl restart")).hasSize(1);
    node.shell("rm -r /fake/locker /tmp/*; systemctl restart lustre-guard.service").succeeded();
    assertThat(agent.running()).isEqualTo("first grace = 9s");
    assertThat(node.mode(CONFIG)).isEqualTo("rw-------");
  }

  @Test
  void upgradesWithTheSettingsThatAreThereAndRollsBackFromTheReleaseThatItKept() throws Exception {
    install("--config=site.conf").succeeded();
    agent.upload("second");
    install("").succeeded();
    Path second = Files.readSymbolicLink(node.path("/opt/lustre-guard/current"));
    agent.upload("third");
    install("").succeeded();
    assertThat(agent.running()).isEqualTo("third grace = 9s");

    node.shell("/opt/lustre-guard/" + second + "/install").succeeded();
    assertThat(agent.running()).isEqualTo("second grace = 9s");
    assertThat(node.shell("sort /opt/lustre-guard/releases/*/lib/build").succeeded())
        .isEqualTo("second\nthird\n");
  }

  @Test
  void anUpgradeThatCrashesIsTakenBackWithItsSettingsAndUnits() throws Exception {
    install("--config site.conf").succeeded();
    String unit = node.read(UNIT) + "# the first release's\n";
    node.write(UNIT, unit);
    agent.upload("crashes");
    node.write("/tmp/site.conf", "grace = 1s\n");
    node.write("/tmp/site.conf.d/new.conf", "dry-run = true\n");
    assertThat(install("--config site.conf").failed()).contains("previous agent is running again");
    assertThat(agent.running()).isEqualTo("first grace = 9s");
    assertThat(node.read(UNIT)).isEqualTo(unit);
    assertThat(node.mode(CONFIG)).isEqualTo("rw-------");
  }

  @Test
  void aFirstInstallThatCrashesLeavesNoService() throws Exception {
    agent.upload("crashes");
    assertThat(install("").failed()).contains("did not start as a service");
    assertThat(node.calls("systemctl stop")).hasSize(1);
    assertThat(node.has(UNIT)).isFalse();
    assertThat(node.has("/opt/lustre-guard/current")).isFalse();
  }

  @Test
  void mendsADamagedRelease() throws Exception {
    install("").succeeded();
    Files.delete(node.path("/opt/lustre-guard/current/runtime/bin/java"));
    assertThat(install("").succeeded()).contains("is damaged");
    node.shell("/usr/bin/lustre-guard --version").succeeded();
  }

  @Test
  void bakesAnImageAndUnbakesIt() throws Exception {
    Files.delete(node.path("/run/systemd/system"));
    assertThat(install("").failed()).contains("--no-start");
    install("--no-start").succeeded();
    assertThat(node.path(WANTS).toFile().list())
        .containsExactlyInAnyOrder("lustre-guard.service", "lustre-guard-shutdown.service");
    assertThat(node.calls("systemctl")).singleElement().asString().contains("enable");

    node.shell(UNPACKED + "/uninstall").succeeded();
    assertThat(node.shell("find /etc /opt /run /usr -name '*lustre-guard*'").succeeded()).isEmpty();
  }

  @Test
  void anUpgradeWithoutAStartLeavesTheRestartToTheNextInstall() throws Exception {
    install("--config site.conf").succeeded();
    agent.upload("second");
    install("--no-start").succeeded();
    assertThat(agent.running()).startsWith("first");
    install("").succeeded();
    assertThat(agent.running()).startsWith("second");
  }

  @Test
  void theSitesOwnFilesAreJudgedOrderedAndKept() throws Exception {
    node.write(CONFIG + ".d/50-site.conf", "misspelt = 1\n");
    assertThat(install("--config site.conf").failed()).contains(CONFIG + ".d/50-site.conf:1");
    assertThat(node.has(CONFIG)).isFalse();

    node.write(CONFIG + ".d/50-site.conf", "ignore-mount = /no\nmount = \"/e f\"\n");
    node.write("/tmp/site.conf.d/60-more.conf", "mount = /data/x\n");
    node.write("/etc/lustre-guard.d/before/checkpoint", "");
    node.write("/etc/fstab", "a@tcp:/l /my\\0401-fs lustre rw 0 0\n#b@tcp:/l /old lustre rw 0 0\n");
    install("--config site.conf").succeeded();
    assertThat(node.read("/etc/systemd/system/lustre-guard-shutdown.service.d/mounts.conf"))
        .endsWith("[Unit]\nAfter=data-x.mount\nAfter=e\\x20f.mount\nAfter=my\\x201\\x2dfs.mount\n");

    node.shell("rm -r /fake/locker; /opt/lustre-guard/uninstall").succeeded();
    assertThat(node.has("/fake/hooks-removed")).isTrue();
    assertThat(node.shell("find /etc /opt /run /usr -name '*lustre-guard*'").succeeded().lines())
        .containsExactlyInAnyOrder("/etc/lustre-guard.d", CONFIG + ".d");
    assertThat(node.path(CONFIG + ".d").toFile().list()).hasSize(2);
  }

  @Test
  void uninstallingKeepsTheSitesDropInsAndTakesTheManPage() throws Exception {
    List<String> own =
        List.of(
            UNIT + ".d/override.conf",
            "/etc/systemd/system/lustre-guard-shutdown.service.d/site.conf");
    for (String file : own) {
      node.write(file, "[Service]\n");
    }
    install("").succeeded();
    node.shell("test -f /usr/share/man/man8/lustre-guard.8 && /opt/lustre-guard/uninstall")
        .succeeded();

    assertThat(node.shell("find /etc /usr ! -type d -path '*lustre-guard*'").succeeded().lines())
        .containsExactlyInAnyOrderElementsOf(own);
  }

  @Test
  void theShareOfTheRecordsOutlastsTheReleaseAtShutdown() throws Exception {
    node.write("/tmp/site.conf", "report-dir = /shared/evictions\n");
    install("--config site.conf").succeeded();
    assertThat(node.read("/etc/systemd/system/lustre-guard-shutdown.service.d/mounts.conf"))
        .endsWith("[Unit]\nAfter=shared-evictions.mount\nAfter=shared.mount\n");
  }

  @Test
  void uninstallingRemovesTheMetricsFileAndNoOther() throws Exception {
    node.write("/tmp/site.conf", "metrics-file = \"/text files/\"\"a\"\".prom\"\n");
    node.write("/text files/\"a\".prom", "");
    node.write("/text files/other.prom", "");
    install("--config site.conf").succeeded();
    node.shell("/opt/lustre-guard/uninstall").succeeded();
    assertThat(node.path("/text files").toFile().list()).containsExactly("other.prom");
  }

  @Test
  void staysInstalledWhileJetpacksHooksStillCallIt() throws Exception {
    install("").succeeded();
    node.write("/fake/hooks-are-stuck", "");
    assertThat(node.shell("/opt/lustre-guard/uninstall").failed()).contains("jetpack's hooks");
    node.shell("/usr/bin/lustre-guard --version").succeeded();
  }

  @Test
  void namesTheFileOrTheArgumentThatIsWrong() throws Exception {
    node.write("/tmp/site.conf", "misspelt = 1\n");
    assertThat(install("--config site.conf").failed()).startsWith("site.conf:1: unknown setting");
    assertThat(install("--config none.conf").failed()).contains("cannot read none.conf");
    assertThat(install("--config").status()).isEqualTo(2);
    assertThat(install("--start").output()).contains("unknown argument --start");
    assertThat(node.has(UNIT)).isFalse();
  }

  @Test
  void withoutARuntimeItTakesTheNodesJava() throws Exception {
    assertThat(node.shell("rm -r " + UNPACKED + "/runtime; " + INSTALL).failed())
        .contains("no Java", "JAVA_HOME");
    agent.writeJava("/usr/lib/jvm/jre-21", "21.0.1");
    install("").succeeded();
    assertThat(Files.readSymbolicLink(node.path("/opt/lustre-guard/current/runtime")))
        .isEqualTo(Path.of("/usr/lib/jvm/jre-21"));
  }

  @ParameterizedTest
  @CsvSource({
    "centos, rhel fedora, 7, x86_64",
    "ol, fedora, 7.9, x86_64",
    "ubuntu, debian, 18.04, x86_64",
    "sles, suse, 12.5, x86_64",
    "almalinux, rhel centos, 9.5, ppc64le"
  })
  void everyRouteRefusesAnUnsupportedSystemByName(
      String id, String like, String release, String machine) throws Exception {
    node.write(
        "/etc/os-release",
        "ID=%s\nID_LIKE=\"%s\"\nVERSION_ID='%s'\nPRETTY_NAME=\"Old\"\n"
            .formatted(id, like, release));
    node.write("/fake/machine", machine + "\n");
    String name = "does not support %s %s on %s (Old)".formatted(id, release, machine);
    assertThat(install("").failed()).contains(name);
    assertThat(node.run("10-disable-amlfs-hooks.sh").failed()).contains(name);
    assertThat(node.run("20-install-agent.sh").failed()).contains(name);
    assertThat(node.has("/opt/lustre-guard")).isFalse();
  }
}
