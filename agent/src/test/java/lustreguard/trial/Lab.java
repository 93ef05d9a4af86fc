package lustreguard.trial;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Runs scenarios for one client version. Converging takes minutes, so the node and its server are
 * saved together right after it, and each run resumes that pair.
 */
final class Lab {
  private static final Duration WRITING = Duration.ofSeconds(2);

  private final Options options;
  private final String client;
  private final Path cache;
  private final Path saved;
  private final Path kernel;
  private final Set<Setup> failedConverges = new HashSet<>();
  private boolean captured;

  Lab(Options options, String client, Path cache, Path saved) {
    this.options = options;
    this.client = client;
    this.cache = cache;
    this.saved = saved;
    kernel = options.lustre().kernelImage();
  }

  Measurement run(Scenario scenario, Handler handler, Path logs)
      throws IOException, InterruptedException {
    // Another build, or none, is tried for what it does at an eviction, so its image mounts for it.
    boolean imageMounts = scenario.image.equals(Image.BARE) && !handler.equals(Handler.THIS);
    Image image = imageMounts ? Image.MOUNTED : scenario.image;
    Path home =
        converged(new Setup(client, handler, image, new TreeMap<>(scenario.settings)), logs);
    try (Server server = new Server(kernel, home, logs);
        Node node = new Node(handler, kernel, home, logs)) {
      server.guest.awaitResume();
      node.guest.awaitResume();
      server.rehearse();
      scenario.prelude.take(node, server);
      node.awaitMount();
      node.run(scenario.jobs);
      capture(node);
      return end(node, server, scenario.ending);
    }
  }

  private Path converged(Setup setup, Path logs) throws IOException, InterruptedException {
    Path home = saved.resolve(setup.name());
    if (failedConverges.contains(setup)) {
      throw new Failure("the converge failed in an earlier run");
    } else if (!Files.exists(home)) {
      Path draft = saved.resolve(setup.name() + ".part");
      Host.remove(draft);
      try {
        converge(setup, Files.createDirectories(draft), logs.resolve("converge"));
      } catch (Failure e) {
        failedConverges.add(setup);
        throw e;
      }
      Files.move(draft, home);
    }
    return home;
  }

  private void converge(Setup setup, Path home, Path logs)
      throws IOException, InterruptedException {
    Disks disks = new Disks(options.lustre(), cache, home);
    disks.makeServer();
    try (Server server = new Server(kernel, home, logs)) {
      disks.makeNode(setup);
      server.start();
      try (Node node = new Node(setup.handler(), kernel, home, logs)) {
        node.guest.awaitBoot();
        node.run(setup.image().commands());
        node.converge();
        node.guest.save();
        server.guest.save();
      }
    }
  }

  private Measurement end(Node node, Server server, Ending ending)
      throws IOException, InterruptedException {
    // Or else "none left" could mean that the trial looks in the wrong place.
    if (server.exports() == 0) {
      throw new Failure("the server shows no export for the living node");
    }
    Thread.sleep(WRITING.toMillis());
    String dirty = node.run("cat /sys/fs/lustre/osc/*/cur_dirty_bytes");
    long start = System.nanoTime();
    String outcome = ending.befall(node);
    Duration lived = Duration.ofNanos(System.nanoTime() - start);
    Map<String, Long> written = node.kill();
    if (written.isEmpty()) {
      throw new Failure("no job wrote anything");
    }
    return new Measurement(
        dirty.lines().mapToLong(Long::parseLong).sum(),
        outcome,
        lived,
        server.inspect(written, options.patience()));
  }

  /** The first run gives the fixtures. */
  private void capture(Node node) throws IOException, InterruptedException {
    if (options.capture().isPresent() && !captured) {
      captured = true;
      String series = client.replaceFirst("^(\\d+\\.\\d+).*", "$1");
      Path fixtures = options.capture().get().resolve(series).resolve("installed");
      Host.write(fixtures.resolve("mountinfo.txt"), node.run("cat /proc/self/mountinfo") + "\n");
      Host.write(fixtures.resolve("parameters.txt"), node.run("lustre-parameters") + "\n");
    }
  }
}
