package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeJetpack;
import lustreguard.testing.Fixtures;
import lustreguard.testing.Hold;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Sandbox;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * The files under resources/1.0.0 are what that version left in /mnt/node after a Preempt. {@link
 * UpgradeIT} runs the version itself.
 */
@EndToEnd
class StoredStateIT {
  private static final String EVENT = "1CB52AAD-186F-4FBD-8DB8-E0418CA31824";
  private static final String BOOT = "e5129e8f-8621-4916-b0c5-a52e4b7862ef";
  private static final String DEVICE = "0:46";

  @AutoClose final Node node = new Node();

  private String stored(String name) {
    return Fixtures.resource("1.0.0/" + name)
        .replace("/mnt/node", node.box.path(""))
        .replace("http://127.0.0.1:8169", node.azure.endpoint())
        .replace(BOOT, node.box.read("/proc/sys/kernel/random/boot_id").strip());
  }

  @Test
  void aFinishedReleaseIsShownNotRepeatedAndRestored() {
    node.withRareDeviceNumber().box.sh("mkdir $DIR/apps; mount -n --bind $DIR/lustre $DIR/apps");
    String before = node.mounts();
    String device =
        node.box.sh("mountpoint -d $DIR/lustre; umount -n $DIR/apps $DIR/lustre").strip();
    node.box.write("seals", stored("seals.txt").replace(DEVICE, device));
    node.box.sh(
        "while read -r source point type options _; do mount -n -t $type -o $options $source $point; done <$DIR/seals");
    String event = node.azure.publish("Preempt");
    for (String file : List.of("state/events.json", "state/guarded.json", "state/release.json")) {
      node.box.write(file, stored(file).replace(EVENT, event).replace(DEVICE, device));
    }

    node.set("report-dir", node.box.path("reports")).startAgent().says("outcome released");
    node.assertNotAcknowledged();
    assertThat(node.box.sh("find $DIR -maxdepth 2 -path '*/reports/*.json'")).isEmpty();
    JsonNode status = node.command("status --json").succeeds().json();
    assertThat(status.at("/events/0/acknowledged").asBoolean()).isTrue();
    JsonNode victims = Fixtures.json(stored("state/release.json")).at("/fileSystems/0/victims");
    victims.forEach(victim -> ((ObjectNode) victim).put("fate", ""));
    assertThat(status.at("/release/fileSystems/0/victims")).isEqualTo(victims);
    node.command("restore").succeeds().says("Azure still lists Preempt " + event);
    assertThat(node.mounts()).isEqualTo(before);
  }

  @Test
  void aSealIsNotTakenForTheFileSystemThatNowHasItsDeviceNumber() {
    node.withRareDeviceNumber();
    String minor = node.box.sh("mountpoint -d $DIR/lustre | cut -d: -f2").strip();
    Program user = node.job(Node.IDLE_USER);
    node.evict();
    node.agent().crash();

    try (Sandbox outOfSight = new Sandbox()) {
      outOfSight.sh(
          """
          cd $DIR; exec python3 -c 'import ctypes, itertools, os
          for name in map(str, itertools.count()):
              os.mkdir(name); assert ctypes.CDLL(None).mount(b"other", name.encode(), b"tmpfs", 0, None) == 0
              if os.minor(os.stat(name).st_dev) >= %s: break'
          """
              .formatted(minor));
      node.startAgent().says("outcome released");
      assertThat(node.command("status --json").succeeds().json().at("/release/fileSystems"))
          .hasSize(1);
      assertThat(user.isRunning()).isTrue();
    }
  }

  @Test
  void aHookScriptStillReleasesWithItsSettingsAndRunsWhatItHadAdopted() {
    FakeJetpack.install(node, true);
    String hook = "jetpack/scripts/onPreempt.sh";
    for (String file : List.of(hook, hook + ".d/cd77a538ec4c3db1.sh")) {
      node.box.write(file, stored(file));
    }
    node.box.write("opt/bin/lustre-guard", "#!/bin/sh\nexec " + node.launcher() + " \"$@\"\n");
    Hold.OPEN_FILE.start(node);
    String event = node.azure.publish("Preempt");
    node.box.sh("$DIR/" + hook);
    assertThat(node.isReleased()).isTrue();
    assertThat(node.box.sh("ls $DIR/reports")).contains(event);
    assertThat(node.box.read("theirs")).isEqualTo("ran\n");
  }
}
