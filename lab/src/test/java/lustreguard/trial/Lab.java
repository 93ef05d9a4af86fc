package lustreguard.trial;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Makes one run at each call, on a pair of guests that it resumes. */
final class Lab {
  private final Options options;
  private final SavedGuests saved;
  private final Set<String> captured = ConcurrentHashMap.newKeySet();

  Lab(Options options, SavedGuests saved) {
    this.options = options;
    this.saved = saved;
  }

  Measurement measure(Run run, Path logs) throws IOException, InterruptedException {
    Rig rig = new Rig(options.lustre().kernelImage(), saved.home(run.setup(), logs), logs, false);
    rig.prepare(Disks.PROGRAMS);
    Scenario scenario = run.scenario();
    try (Server server = new Server(rig);
        Node node = new Node(run.handler(), rig)) {
      server.guest.awaitResume();
      node.guest.awaitResume();
      if (options.reports().isPresent()) {
        node.rename(logs.getFileName().toString());
      }
      scenario.prelude.take(node, server);
      node.awaitMount();
      // Or else "none left" could mean that the trial looks in the wrong place.
      if (server.exports() == 0) {
        throw new Failure("the server shows no export for the living node");
      }
      String remark = node.run(scenario.jobs + "\nsleep 1");
      capture(node, run.client());
      Death death = scenario.ending.befall(node);
      Map<String, Long> written = node.kill();
      if (written.isEmpty()) {
        throw new Failure("no job wrote anything");
      }
      Path reports = keepReports(rig);
      return new Measurement(
          remark,
          death,
          textOf(reports, ".json"),
          textOf(reports.resolve("nodes"), ".files.json"),
          server.inspect(written, scenario.inUse, options.patience()));
    }
  }

  /** Copies the dead node's report-dir to the logs, and returns the copy. */
  private Path keepReports(Rig rig) throws IOException, InterruptedException {
    Path reports = Files.createDirectories(rig.logs().resolve("reports"));
    // No checksums: the disk has no journal, and a node that is killed may leave an inode's stale.
    Host.run("/sbin/debugfs", "-c", "-n", "-R", "rdump / \"" + reports + "\"", rig.reports());
    Files.deleteIfExists(reports.resolve("lost+found"));
    if (options.reports().isPresent()) {
      Host.copy(reports, options.reports().get());
    }
    return reports;
  }

  /** A run has one event, so there is one such file at most. */
  private static String textOf(Path directory, String ending) throws IOException {
    for (String name : Host.names(directory)) {
      if (name.endsWith(ending)) {
        return Files.readString(directory.resolve(name));
      }
    }
    return "";
  }

  /** The first run of each client gives the fixtures. */
  private void capture(Node node, String client) throws IOException, InterruptedException {
    if (options.capture().isPresent() && captured.add(client)) {
      String series = client.replaceFirst("^(\\d+\\.\\d+).*", "$1");
      Path fixtures = options.capture().get().resolve(series).resolve("installed");
      Host.write(fixtures.resolve("mountinfo.txt"), node.run("cat /proc/self/mountinfo") + "\n");
      Host.write(fixtures.resolve("parameters.txt"), node.run("lustre-parameters") + "\n");
    }
  }
}
