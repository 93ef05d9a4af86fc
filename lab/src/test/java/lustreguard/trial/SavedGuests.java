package lustreguard.trial;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Converging takes minutes, so the node and its server are saved together right after it. Another
 * agent, or other settings, are put into a copy of that pair, which is saved in turn.
 */
final class SavedGuests {
  private interface Maker {
    void make(Path home) throws IOException, InterruptedException;
  }

  private final LustreBuild lustre;
  private final Path cache;
  private final Path directory;
  private final Map<String, Object> locks = new ConcurrentHashMap<>();
  private final Set<String> failed = ConcurrentHashMap.newKeySet();

  SavedGuests(LustreBuild lustre, Path cache, Path directory) {
    this.lustre = lustre;
    this.cache = cache;
    this.directory = directory;
  }

  Path home(Setup setup, Path logs) throws IOException, InterruptedException {
    Path converged =
        once(setup.convergeName(), home -> converge(setup, rig(home, logs.resolve("converge"))));
    if (Files.exists(converged.resolve(setup.name()))) {
      return converged;
    }
    return once(setup.name(), home -> refit(setup, converged, rig(home, logs.resolve("refit"))));
  }

  private Rig rig(Path home, Path logs) {
    return new Rig(lustre.kernelImage(), home, logs, true);
  }

  private Path once(String name, Maker maker) throws IOException, InterruptedException {
    Path home = directory.resolve(name);
    synchronized (locks.computeIfAbsent(name, unused -> new Object())) {
      if (failed.contains(name)) {
        throw new Failure("these guests could not be made in an earlier run");
      } else if (!Files.exists(home)) {
        Path draft = directory.resolve(name + ".part");
        Host.remove(draft);
        try {
          maker.make(Files.createDirectories(draft));
        } catch (Failure e) {
          failed.add(name);
          throw e;
        }
        Files.move(draft, home);
      }
    }
    return home;
  }

  private void converge(Setup setup, Rig rig) throws IOException, InterruptedException {
    Disks disks = new Disks(lustre, cache, rig.home());
    // A file of this name says which setup needs no refit.
    String own = new Setup(setup.client(), setup.image(), Handler.THIS, new TreeMap<>()).name();
    Files.createFile(rig.home().resolve(own));
    rig.prepare();
    disks.makeServer();
    try (Server server = new Server(rig)) {
      disks.makeNode(setup.client(), setup.image());
      try (Node node = new Node(Handler.THIS, rig)) {
        server.start();
        node.guest.awaitBoot();
        node.run(setup.image().commands());
        node.converge();
        node.guest.save();
        server.guest.save();
      }
    }
  }

  private void refit(Setup setup, Path converged, Rig rig)
      throws IOException, InterruptedException {
    Host.copy(converged, rig.home());
    Path tree = rig.home().resolve("parcel");
    Host.write(tree.resolve("etc/lustre-guard.conf.d/trial.conf"), setup.settingsFile());
    if (setup.handler().tarball().isPresent()) {
      Path agent = Files.createDirectories(tree.resolve("opt/agent"));
      Host.run("tar", "-xf", setup.handler().tarball().get(), "--strip-components=1", "-C", agent);
    }
    rig.prepare(Disks.PROGRAMS, tree);
    Host.remove(tree);
    try (Server server = new Server(rig);
        Node node = new Node(setup.handler(), rig)) {
      server.guest.awaitResume();
      node.guest.awaitResume();
      node.replaceAgent();
      node.guest.save();
      server.guest.save();
    }
  }
}
