package lustreguard.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real mount(8) reads the fstab that the script writes, and calls a fake mount.lustre. */
class MountTest {
  private static final String MOUNT = "bash " + FakeNode.SCRIPTS + "40-mount.sh";
  private static final String FSTAB = "# the image's\nUUID=1234\t/  ext4 defaults 0 1\n";
  private static final String BOOT =
      "x-systemd.mount-timeout=90s,_netdev,noauto,x-systemd.wanted-by=remote-fs.target,"
          + "x-systemd.before=remote-fs.target";
  private static final String OUR_OPTIONS = "," + BOOT + ",x-lustre-guard 0 0\n";
  private static final String OURS =
      "10.0.0.4@tcp:/lustrefs /lustre lustre noatime,flock" + OUR_OPTIONS;
  private static final String MICROSOFTS =
      "defaults,noatime,flock,_netdev,x-systemd.automount,x-systemd.requires=network.service";
  private static final String WANTS = "/etc/systemd/system/remote-fs.target.d/lustre-mount.conf";

  private FakeNode node;

  @BeforeEach
  void makeNode(@TempDir Path root) throws Exception {
    node = new FakeNode(root);
    node.link("/usr/bin/mount.lustre", "/fake/bin/mount.lustre");
    node.installMountKeysCommand();
    node.write("/etc/fstab", FSTAB);
    node.set("amlfs.mgs_ip", "10.0.0.4");
  }

  private Result mountOver(String source) throws Exception {
    return node.shell("mkdir /lustre && mount -t tmpfs '" + source + "' /lustre && " + MOUNT);
  }

  @Test
  void mountsOnceThroughFstab() throws Exception {
    node.shell(MOUNT + " && " + MOUNT).succeeded();
    assertThat(node.read("/etc/fstab")).isEqualTo(FSTAB + OURS);
    assertThat(node.calls("mount.lustre"))
        .singleElement()
        .asString()
        .startsWith("mount.lustre 10.0.0.4@tcp:/lustrefs /lustre -o rw,noatime,flock")
        .doesNotContain("x-");
    assertThat(node.mode("/lustre")).isEqualTo("r-xr-xr-x");
    assertThat(node.calls("chattr")).contains("chattr +i /lustre");
  }

  @Test
  void eachFileSystemHasItsOwnLineAndOneThatIsDroppedLosesIt() throws Exception {
    node.set("amlfs.fast.mgs_ip", "10.0.1.4@o2ib0:10.0.1.5@o2ib0:/Fast");
    node.set("amlfs.fast.mount_point", "/fast");
    node.set("amlfs.fast.mount_options", "localflock");
    node.shell(MOUNT + " && " + MOUNT).succeeded();

    String fast = "10.0.1.4@o2ib:10.0.1.5@o2ib:/Fast /fast lustre localflock" + OUR_OPTIONS;
    assertThat(node.read("/etc/fstab")).isEqualTo(FSTAB + fast + OURS);
    assertThat(node.calls("mount.lustre")).hasSize(2);
    assertThat(node.read(WANTS)).endsWith("Wants=fast.mount\nWants=lustre.mount\n");

    node.set("amlfs.mgs_ip", "");
    node.shell(MOUNT).succeeded();
    assertThat(node.read("/etc/fstab")).isEqualTo(FSTAB + fast);
  }

  @Test
  void aMountPointOnAnotherFileSystemIsMountedSecondAndLeftWritable() throws Exception {
    node.set("amlfs.apps.mgs_ip", "10.0.1.4");
    node.set("amlfs.apps.mount_point", "/lustre/apps");
    node.shell(MOUNT + " && findmnt -M /lustre/apps").succeeded();

    assertThat(node.calls("chattr")).containsExactly("chattr +i /lustre");
  }

  @Test
  void aHostsNameIsTheMountThatTheKernelListsByItsAddress() throws Exception {
    node.set("amlfs.mgs_ip", "mgs@tcp:/lustrefs/team");
    node.shell(MOUNT + " && " + MOUNT).succeeded();

    assertThat(node.calls("mount.lustre")).hasSize(1);
  }

  @Test
  void anUnknownKeyStopsItAndItsValueIsNotShown() throws Exception {
    node.set("amlfs.sub_directory", "hunter2");

    assertThat(node.shell(MOUNT).failed())
        .contains("unknown key amlfs.sub_directory: did you mean amlfs.subdirectory?")
        .doesNotContain("hunter2");
    assertThat(node.read("/etc/fstab")).isEqualTo(FSTAB);
  }

  @Test
  void keepsOddNamesAsText() throws Exception {
    String point = "/data/a b\\040 $(touch x);'#";
    node.set("amlfs.mount_point", point + "/");
    node.set("amlfs.subdirectory", "/team one//runs/");
    node.shell(MOUNT + " && " + MOUNT).succeeded();
    assertThat(node.calls("mount.lustre"))
        .singleElement()
        .asString()
        .startsWith("mount.lustre 10.0.0.4@tcp:/lustrefs/team one/runs " + point + " -o ");
    assertThat(node.read("/etc/fstab")).hasLineCount(3);
  }

  @Test
  void replacesItsOwnLineWhenTheKeysChange() throws Exception {
    node.write("/etc/fstab", FSTAB.strip());
    node.shell(MOUNT).succeeded();
    node.set("amlfs.mgs_ip", "10.0.0.5@tcp");
    node.set("amlfs.mount_point", "/scratch");
    node.shell(MOUNT).succeeded();
    assertThat(node.read("/etc/fstab"))
        .isEqualTo(FSTAB + "10.0.0.5@tcp:/lustrefs /scratch lustre noatime,flock" + OUR_OPTIONS);
  }

  @Test
  void adoptsAMountThatCyclecloudAmlfsMade() throws Exception {
    node.shell(
            "mkdir /lustre && mount -t tmpfs -o mode=777 10.0.0.4@tcp:/lustrefs /lustre && "
                + MOUNT
                + " && [ $(stat -c %a /lustre) = 777 ]")
        .succeeded();
    assertThat(node.calls("mount.lustre")).isEmpty();
    assertThat(node.read("/etc/fstab")).endsWith(OUR_OPTIONS);
    assertThat(node.mode("/lustre")).isEqualTo("r-xr-xr-x");
  }

  @Test
  void usesCycleCloudsLineForTheSameFileSystem() throws Exception {
    String theirs = FSTAB + "10.0.0.4@tcp:/lustrefs/ /lustre lustre flock 0 0\n";
    node.write("/etc/fstab", theirs);
    node.shell(MOUNT).succeeded();
    assertThat(node.read("/etc/fstab")).isEqualTo(theirs);
    assertThat(node.calls("mount.lustre")).hasSize(1);
  }

  @Test
  void refusesAPointThatFstabGivesToAnother() throws Exception {
    String theirs = FSTAB + "filer:/data /lustre nfs defaults 0 0\n";
    node.write("/etc/fstab", theirs);
    assertThat(node.shell(MOUNT).failed()).contains("already mounts filer:/data");
    assertThat(node.read("/etc/fstab")).isEqualTo(theirs);
  }

  @Test
  void refusesToCoverAnotherMount() throws Exception {
    assertThat(mountOver("10.0.0.9@tcp:/lustrefs").failed()).contains("already has 10.0.0.9@tcp");
    assertThat(node.read("/etc/fstab")).isEqualTo(FSTAB);
  }

  @Test
  void doesNotUndoARelease() throws Exception {
    assertThat(mountOver("lustre-guard-seal|lustre|0:0|x").failed())
        .contains("lustre-guard restore");
    assertThat(node.calls("mount.lustre")).isEmpty();
  }

  @Test
  void triesThreeTimes() throws Exception {
    node.write("/fake/faults", "mount\n".repeat(5));
    assertThat(node.shell(MOUNT).failed()).contains("Input/output error", "port 988");
    assertThat(node.shell(MOUNT).succeeded()).contains("is mounted on /lustre");
    assertThat(node.calls("mount.lustre")).hasSize(6);
  }

  @Test
  void mountsNothingWithoutAnAddress() throws Exception {
    node.set("amlfs.mgs_ip", "");
    node.shell(MOUNT).succeeded();
    assertThat(node.read("/etc/fstab")).isEqualTo(FSTAB);
    assertThat(node.has("/lustre")).isFalse();
  }

  @Test
  void refusesABadValueBeforeChangingAnything() throws Exception {
    node.set("amlfs.mount_point", "/data/../etc");
    assertThat(node.shell(MOUNT).failed())
        .contains("amlfs.mount_point: \"/etc\" is a directory that the system needs")
        .hasLineCount(3);
    assertThat(node.read("/etc/fstab")).isEqualTo(FSTAB);
    assertThat(node.calls("chattr")).isEmpty();
  }

  @Test
  void doesNotRepeatAMountWhoseOptionsAreRefused() throws Exception {
    node.set("amlfs.mount_options", "flock,hard");
    assertThat(node.shell(MOUNT).failed()).contains("refuses the options", "dmesg");
    assertThat(node.calls("mount.lustre")).hasSize(1);
  }

  @Test
  void theBootWantsTheMountAndDoesNotRequireIt() throws Exception {
    node.set("amlfs.mount_options", MICROSOFTS + ",nofail");
    node.shell(MOUNT).succeeded();
    assertThat(node.read("/etc/fstab")).isEqualTo(FSTAB + OURS);
    assertThat(generatedUnits())
        .contains("remote-fs.target.wants/lustre.mount", "Before=remote-fs.target")
        .contains("TimeoutSec=1min 30s")
        .doesNotContain("remote-fs.target.requires", "automount");
    assertThat(node.read(WANTS)).endsWith("[Unit]\nWants=lustre.mount\n");
  }

  @Test
  void mountAllLeavesASealAlone() throws Exception {
    node.write("/etc/fstab", "");
    node.shell(MOUNT + " && umount /lustre && mount -rt tmpfs seal /lustre && mount -a")
        .succeeded();
    assertThat(node.calls("mount.lustre")).hasSize(1);
  }

  @Test
  void mendsTheLineThatTheFirstReleaseWrote() throws Exception {
    node.write(
        "/etc/fstab",
        FSTAB
            + "10.0.0.4@tcp:/lustrefs /lustre lustre noatime,flock,_netdev,nofail,"
            + "x-systemd.before=remote-fs.target,x-lustre-guard 0 0\n");
    assertThat(node.shell("mkdir /lustre; mount /lustre").status()).isEqualTo(22);
    node.shell(MOUNT).succeeded();
    assertThat(node.read("/etc/fstab")).isEqualTo(FSTAB + OURS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "10.0.0.4@tcp:/lustrefs /lustre lustre " + MICROSOFTS + " 0 0\n",
        "10.0.0.4@tcp0:/lustrefs/\t/lustre/  lustre noatime,flock,_netdev,nofail\r\n",
        " 10.0.0.4:/lustrefs /lustre lustre noatime,flock,x-systemd.requires=network.service 0 0"
      })
  void mendsAnImagesLineAndAddsNone(String line) throws Exception {
    node.write("/etc/fstab", FSTAB + line);
    node.shell(MOUNT + " && " + MOUNT).succeeded();
    assertThat(node.read("/etc/fstab"))
        .startsWith(FSTAB)
        .hasLineCount(3)
        .endsWith(" lustre noatime,flock," + BOOT + " 0 0\n");
    assertThat(node.read("/etc/fstab.before-lustre-guard")).isEqualTo(FSTAB + line);
    assertThat(node.calls("mount.lustre")).hasSize(1);
    assertThat(generatedUnits()).doesNotContain("automount", "network.service");
  }

  @Test
  void usesTheImagesMountPointWhenNoKeyNamesOne() throws Exception {
    node.write("/etc/fstab", FSTAB + "10.0.0.4@tcp:/lustrefs /data lustre " + MICROSOFTS + "\n");
    assertThat(node.shell(MOUNT).succeeded()).contains("is mounted on /data");
    assertThat(node.read("/etc/fstab")).hasLineCount(3);
    assertThat(node.has("/lustre")).isFalse();
  }

  @Test
  void givesTheImagesMountASecondNameWhenAKeyAsksForOne() throws Exception {
    node.write("/etc/fstab", FSTAB + "10.0.0.4@tcp:/lustrefs /data lustre " + MICROSOFTS + "\n");
    node.set("amlfs.mount_point", "/lustre");
    node.shell(MOUNT + " && " + MOUNT + " && touch /data/x && test -e /lustre/x").succeeded();
    assertThat(node.read("/etc/fstab")).hasLineCount(3);
    assertThat(node.calls("mount.lustre")).hasSize(1);
    assertThat(node.read(WANTS)).endsWith("Wants=data.mount\nWants=lustre.mount\n");
    assertThat(node.read("/etc/systemd/system/lustre.mount"))
        .contains("Requires=data.mount\n", "What=/data\nWhere=/lustre\n");

    node.set("amlfs.mount_point", "/data");
    node.shell(MOUNT).succeeded();
    assertThat(node.has("/etc/systemd/system/lustre.mount")).isFalse();
  }

  /** The names and contents of what systemd's own generator makes of the node's fstab. */
  private String generatedUnits() throws Exception {
    return node.shell(
            """
            set -e; mount -t tmpfs units /tmp; cd /tmp
            LD_LIBRARY_PATH=/host/lib/systemd /host/lib/systemd/system-generators/systemd-fstab-generator $PWD $PWD $PWD
            find; cat lustre.mount""")
        .succeeded();
  }
}
