package lustreguard.trial;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** Makes the guests' disks. A node's has a Lustre client, and what CycleCloud would bring it. */
record Disks(LustreBuild lustre, Path cache, Path home) {
  static final String SPEC = "/mnt/cluster-init/lustre-guard/default";
  static final String MONITORING = "/fake/config/cyclecloud.monitor_scheduled_events";

  private static final Path INSTALL = Host.RESOURCES.resolve("lustreguard/install");
  private static final Map<String, String> SETTINGS =
      Map.of(
          "endpoint", "http://127.0.0.1:8169",
          "jetpack_home", "/opt/cycle/jetpack",
          "report_dir", "/var/log/evictions");

  void makeServer() throws IOException, InterruptedException {
    make(Machine.SERVER, lustre.server(), overlay());
  }

  void makeNode(Setup setup) throws IOException, InterruptedException {
    Path overlay = overlay();
    Host.write(overlay.resolve("etc/fstab"), setup.image().fstab());
    if (setup.handler().checkout().isPresent()) {
      Path checkout = setup.handler().checkout().get();
      Host.copy(checkout.resolve("specs/default/cluster-init"), Path.of(overlay + SPEC));
      Host.copy(checkout.resolve("blobs"), overlay.resolve("fake/locker"));
      addJetpack(overlay, setup.settings());
    }
    make(Machine.NODE, lustre.client(setup.client()), overlay);
  }

  private static void addJetpack(Path overlay, Map<String, String> settings)
      throws IOException, InterruptedException {
    Map<String, String> keys = new TreeMap<>(settings);
    keys.putAll(SETTINGS);
    Host.copy(INSTALL.resolve("fakes/jetpack"), overlay.resolve("opt/cycle/jetpack/bin/jetpack"));
    Host.write(overlay.resolve("fake/config/amlfs.mgs_ip"), Machine.SERVER.address + "\n");
    // jetpack's hook starts a JVM, which in emulation would put off the kill and hide a race.
    Host.write(Path.of(overlay + MONITORING), "false\n");
    Host.write(
        overlay.resolve("fake/config/lustre_guard"),
        keys.entrySet().stream()
            .map(key -> "\"%s\": \"%s\"".formatted(key.getKey(), key.getValue()))
            .collect(joining(", ", "{", "}\n")));
  }

  private Path overlay() throws IOException, InterruptedException {
    Path overlay = Files.createTempDirectory(home, "overlay");
    Host.copy(Host.RESOURCES.resolve("trial/guest"), overlay);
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
