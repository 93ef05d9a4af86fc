package lustreguard.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * One node's life, in order: the real blobs, cluster-init scripts, agent and systemd, with a fake
 * jetpack, the simulator for Azure and a tmpfs for Lustre.
 */
@Tag("system")
@Isolated
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SystemdIT {
  private static final String SPEC = "/mnt/cluster-init/lustre-guard/default";
  private static final String CONVERGE = "for s in " + SPEC + "/scripts/*.sh; do bash $s; done";
  private static final String HOOKS = "/opt/cycle/jetpack/scripts/";
  private static final String SOURCE = "10.0.0.4@tcp:/lustrefs";
  private static final String JOURNAL = "journalctl -b -u lustre-guard -o cat";
  private static final String KEYS =
      """
      {"endpoint": "http://127.0.0.1:8169", "mount": "/lustre", "grace_preempt": "2s",
       "poll_interval": "3s", "jetpack_home": "/opt/cycle/jetpack"}""";

  private static Guest guest;
  private static String job;

  @BeforeAll
  static void boot(@TempDir Path directory) throws Exception {
    Guest.require();
    Path project = directory.resolve("project");
    Checkout.copyProject(project);
    Checkout.pack(project).succeeded();

    Path overlay = directory.resolve("overlay");
    Path fakes = Checkout.RESOURCES.resolve("fakes");
    Checkout.copy(Checkout.RESOURCES.resolve("guest/overlay"), overlay);
    Checkout.copy(project.resolve("specs/default/cluster-init"), Path.of(overlay + SPEC));
    Checkout.copy(project.resolve("blobs"), overlay.resolve("fake/locker"));
    Checkout.copy(fakes.resolve("jetpack"), overlay.resolve("opt/cycle/jetpack/bin/jetpack"));
    Checkout.copy(fakes.resolve("mount.lustre"), overlay.resolve("usr/sbin/mount.lustre"));
    Path config = Files.createDirectory(overlay.resolve("fake/config"));
    Files.writeString(config.resolve("amlfs.mgs_ip"), "10.0.0.4\n");
    Files.writeString(config.resolve("lustre_guard"), KEYS);
    Files.writeString(overlay.resolve("fake/json-shape"), "whole");
    Files.createFile(overlay.resolve("fake/faults"));
    Files.writeString(
        Files.createDirectory(Path.of(overlay + HOOKS)).resolve("onTerminate.sh"),
        "#!/bin/sh\necho another project\n");

    guest = new Guest(directory);
    guest.awaitBoot();
  }

  @AfterAll
  static void powerOff() {
    if (guest != null) {
      guest.close();
    }
  }

  private static String property(String name) throws Exception {
    return guest.output("systemctl show --value -p " + name + " lustre-guard");
  }

  private static String mounted() throws Exception {
    return guest.output("findmnt -no SOURCE /lustre");
  }

  private static void assertNothingWasReleased() throws Exception {
    assertThat(guest.output("cat /proc/" + job + "/comm")).isEqualTo("sleep");
    assertThat(mounted()).isEqualTo(SOURCE);
  }

  @Test
  @Order(1)
  void convergesWithNoJavaWhileAzureIsSilent() throws Exception {
    assertThat(guest.run("command -v java").status()).isOne();
    guest.output(CONVERGE);
    assertThat(property("ActiveState")).isEqualTo("active");
    assertThat(mounted()).isEqualTo(SOURCE);
    assertThat(guest.run("grep -rs swordfis[h] /etc /tmp /var/log /fake/calls").output()).isEmpty();
    assertThat(guest.output("cat /proc/" + property("MainPID") + "/oom_score_adj"))
        .isEqualTo("-1000");
    assertThat(guest.output("stat -c %a /etc/lustre-guard.conf")).isEqualTo("600");
    assertThat(guest.output("systemd-analyze verify --man=no /etc/systemd/system/lustre-*.service"))
        .isEmpty();
    guest.await(JOURNAL + " -p warning | grep 'cannot read scheduled events'");
    assertThat(guest.output(JOURNAL)).contains("lustre-guard " + Checkout.VERSION + " is watching");

    guest.output("systemd-run --unit=azure lustre-guard simulate --port 8169");
    job = guest.output("start-job");
  }

  @Test
  @Order(2)
  void installingAndMountingAgainChangeNothing() throws Exception {
    String state =
        "systemctl show -p MainPID lustre-guard; grep lustre /proc/self/mountinfo;"
            + " stat -c '%n %i %Y' /etc/fstab /etc/lustre* /opt/lustre-guard/{current,releases/*}"
            + " /etc/systemd/system/lustre*.service";
    String before = guest.output(state);
    guest.output("/opt/lustre-guard/current/install; bash " + SPEC + "/scripts/40-mount.sh");
    assertThat(guest.output(state)).isEqualTo(before);
  }

  @Test
  @Order(3)
  void passesItsClusterInitTest() throws Exception {
    guest.await(JOURNAL + " | grep 'scheduled events can be read again'");
    assertThat(guest.output("python3 " + SPEC + "/tests/test_lustre_guard.py"))
        .contains("Ran 2 tests");
  }

  @Test
  @Order(4)
  void restartingTheServicesHarmsNoJob() throws Exception {
    String before = property("MainPID");
    guest.output("systemctl restart lustre-guard lustre-guard-shutdown");
    assertThat(property("MainPID")).isNotEqualTo(before);
    assertThat(guest.output(JOURNAL)).doesNotContain("Failed with result");
    assertNothingWasReleased();
  }

  @Test
  @Order(5)
  void theWatchdogReplacesAHungAgent() throws Exception {
    String hung = property("MainPID");
    guest.output("kill -STOP " + hung);
    guest.await("[[ ! -e /proc/" + hung + " ]] && systemctl is-active lustre-guard");
    assertThat(guest.output(JOURNAL)).containsOnlyOnce("Watchdog timeout");
    assertNothingWasReleased();
  }

  @Test
  @Order(6)
  void anUpgradeThatDoesNotStartIsTakenBack() throws Exception {
    Result upgrade =
        guest.run(
            """
            cp -R /opt/lustre-guard/current/ /tmp/next; cd /tmp/next
            sed -i 's|^ExecStart=.*|ExecStart=/bin/false|' systemd/lustre-guard.service
            ./install""");
    assertThat(upgrade.failed()).contains("the previous agent is running again");
    assertThat(property("ActiveState")).isEqualTo("active");
    assertNothingWasReleased();
  }

  @Test
  @Order(7)
  void aPreemptIsReleasedThenApproved() throws Exception {
    String event = guest.output("lustre-guard simulate --port 8169 --raise Preempt --notice 5m");
    guest.output("env -i " + HOOKS + "onPreempt.sh");
    assertThat(mounted()).startsWith("lustre-guard-seal");
    guest.await(JOURNAL + " | grep acknowledged");
    assertThat(guest.output(JOURNAL))
        .containsSubsequence(
            event, "SIGTERM", job, "unmounted and sealed /lustre", "released", "acknowledged");
    assertThat(guest.run("test -e /proc/" + job).status()).isOne();
    assertThat(guest.output("grep '^jetpack log' /fake/calls")).contains("released");
    assertThat(guest.run("bash " + SPEC + "/scripts/40-mount.sh").failed())
        .contains("lustre-guard restore");
    guest.output("lustre-guard restore");
    assertThat(mounted()).isEqualTo(SOURCE);
  }

  /** Without its directive, each of the last seven would succeed or fail in another way. */
  @Test
  @Order(8)
  void aSitesHookWorksWithinTheUnitsLimits() throws Exception {
    guest.await(JOURNAL + " | grep 'try-the-limits says'");

    assertThat(guest.output(JOURNAL))
        .contains(
            "another-user=ok logs=ok reserved-port=ok mount-namespace=ok ustat=ok",
            "CapabilityBoundingSet=EPERM RestrictAddressFamilies=EAFNOSUPPORT RestrictNamespaces=EPERM",
            "RestrictRealtime=EPERM LockPersonality=EPERM SystemCallArchitectures=killed SystemCallFilter=EPERM");
    assertThat(guest.output("readlink /proc/{1," + property("MainPID") + "}/ns/mnt | uniq"))
        .hasLineCount(1);
    guest.output("systemd-analyze security --threshold=64 lustre-guard");
    guest.output("rm -r /etc/lustre-guard.d");
  }

  @Test
  @Order(9)
  void aShutdownReleasesBeforeTheNetworkGoes() throws Exception {
    job = guest.output("start-job");
    // A real node may keep the spec on a disk that does not last.
    guest.output("mv " + SPEC + " /fake/spec");
    guest.reboot();
    assertThat(guest.output("journalctl -b -1 -o cat"))
        .containsSubsequence(
            "Shutdown",
            "SIGTERM",
            job,
            "unmounted and sealed /lustre",
            "released",
            "Stopped lustre-guard-shutdown.service",
            "Stopped network.service")
        .doesNotContain("Failed unmounting lustre", "shutdown.service: Failed", "ordering cycle");
  }

  @Test
  @Order(10)
  void theMountAndTheAgentComeBackAfterTheReboot() throws Exception {
    assertThat(mounted()).isEqualTo(SOURCE);
    assertThat(property("ActiveState")).isEqualTo("active");
    assertThat(guest.run("unshare -m sh -c 'umount /lustre && touch /lustre/x'").output())
        .contains("Operation not permitted");
  }

  @Test
  @Order(11)
  void uninstallingLeavesTheJobTheMountAndOthersHooks() throws Exception {
    job = guest.output("start-job");
    guest.output("cp -R /opt/lustre-guard/current/ /fake/agent; /opt/lustre-guard/uninstall");
    assertNothingWasReleased();
    assertThat(guest.output("find /etc /opt /usr/{bin,share} ! -type d -path '*lustre-guard*'"))
        .isEqualTo("/etc/systemd/system/lustre-guard-shutdown.service.d/emulation.conf");
    assertThat(guest.output("systemctl list-units --all --no-legend --state=active 'lustre-g*'"))
        .isEmpty();
    assertThat(guest.output("cat " + HOOKS + "*")).isEqualTo("#!/bin/sh\necho another project");
  }

  @Test
  @Order(12)
  void anImagesAutomountBecomesOneMountThatADeadServerCannotFail() throws Exception {
    guest.output(
        """
        mkdir /opt/lustre-guard; ln -s /fake/agent /opt/lustre-guard/current
        systemctl stop job lustre.mount
        echo %s /data lustre defaults,flock,_netdev,x-systemd.automount,x-systemd.requires=network.service >/etc/fstab
        systemctl daemon-reload; systemctl start data.automount
        echo /lustre >/fake/config/amlfs.mount_point
        bash /fake/spec/scripts/40-mount.sh"""
            .formatted(SOURCE));
    String mounts = "findmnt -rno TARGET,SOURCE | grep -E '^/(data|lustre) ' | sort";
    String both = "/data " + SOURCE + "\n/lustre " + SOURCE;
    assertThat(guest.output(mounts)).isEqualTo(both);

    guest.output("systemctl stop remote-fs.target data.mount; echo mount >/fake/faults");
    guest.output("systemctl start remote-fs.target");
    assertThat(guest.run(mounts).output()).isEmpty();
    guest.output("systemctl stop remote-fs.target; systemctl start remote-fs.target");
    assertThat(guest.output(mounts)).isEqualTo(both);
  }
}
