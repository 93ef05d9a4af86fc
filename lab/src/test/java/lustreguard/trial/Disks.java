package lustreguard.trial;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Makes the guests' disks. A node's has a Lustre client, and what CycleCloud would bring it. */
record Disks(LustreBuild lustre, Path cache, Path home) {
  static final String SPEC = "/mnt/cluster-init/lustre-guard/default";
  static final String MONITORING = "/fake/config/cyclecloud.monitor_scheduled_events";
  static final Path PROGRAMS = Host.RESOURCES.resolve("trial/guest");

  private static final Path INSTALL =
      Host.PROJECT.resolve("agent/src/test/resources/lustreguard/install");
  private static final Map<String, String> SETTINGS =
      Map.of(
          "endpoint", "http://127.0.0.1:8169",
          "jetpack_home", "/opt/cycle/jetpack",
          "report_dir", "/var/log/evictions");

  void makeServer() throws IOException, InterruptedException {
    make(Machine.SERVER, lustre.server(), overlay());
  }

  void makeNode(String client, Image image) throws IOException, InterruptedException {
    Path overlay = overlay();
    Host.write(overlay.resolve("etc/fstab"), image.fstab());
    Host.copy(Host.PROJECT.resolve("specs/default/cluster-init"), Path.of(overlay + SPEC));
    Host.copy(Host.PROJECT.resolve("blobs"), overlay.resolve("fake/locker"));
    addJetpack(overlay);
    make(Machine.NODE, lustre.client(client), overlay);
    // With no journal to replay, the disk of a node that was killed can be read as it is.
    Host.run("/sbin/mke2fs", "-t", "ext4", "-O", "^has_journal", home.resolve(Rig.REPORTS), "8M");
  }

  private static void addJetpack(Path overlay) throws IOException, InterruptedException {
    Host.copy(INSTALL.resolve("fakes/jetpack"), overlay.resolve("opt/cycle/jetpack/bin/jetpack"));
    Host.write(overlay.resolve("fake/config/amlfs.mgs_ip"), Machine.SERVER.address + "\n");
    // jetpack's hook starts a JVM, which in emulation would put off the kill and hide a race.
    Host.write(Path.of(overlay + MONITORING), "false\n");
    Host.write(
        overlay.resolve("fake/config/lustre_guard"),
        SETTINGS.entrySet().stream()
            .map(key -> "\"%s\": \"%s\"".formatted(key.getKey(), key.getValue()))
            .collect(joining(", ", "{", "}\n")));
  }

  private Path overlay() throws IOException, InterruptedException {
    Path overlay = Files.createTempDirectory(home, "overlay");
    Host.copy(PROGRAMS, overlay);
    for (String file :
        new String[] {"usr/local/bin/console", "etc/systemd/system/console.service"}) {
      Host.copy(INSTALL.resolve("guest/overlay").resolve(file), overlay.resolve(file));
    }
    return overlay;
  }

  private void make(Machine machine, Path lustreTree, Path overlay)
      throws IOException, InterruptedException {
    Path maker = Host.RESOURCES.resolve("trial/make-disk");
    Host.run(maker, cache, machine.disk(home), lustre.kernel(), lustreTree, overlay);
    Host.remove(overlay);
  }
}
