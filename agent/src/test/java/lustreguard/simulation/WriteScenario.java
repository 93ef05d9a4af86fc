package lustreguard.simulation;

import java.util.List;
import java.util.SplittableRandom;
import lustreguard.lustre.Parameter;

/** Draws a Lustre client's OSTs, its link, the site's limits and what jobs write. */
final class WriteScenario {
  private final World world;
  private final SplittableRandom random;
  private final ModelClient client;

  /** It was there before any limit could act. */
  boolean hasBacklog;

  /** The one that a process writes, if any does. */
  ModelFile output;

  WriteScenario(World world, Superblock guarded) {
    this.world = world;
    random = world.writes;
    client = guarded.client;
    client.hasStats = random.nextInt(3) != 0;
    for (int more = random.nextInt(4); more > 0; more--) {
      ModelOst ost = client.addOst();
      if (random.nextInt(4) == 0) {
        ost.setBySite(Parameter.MAX_DIRTY_MB, List.of(8, 64).get(random.nextInt(2)));
      }
    }
  }

  private List<ModelOst> someOsts() {
    return client.osts.subList(0, 1 + random.nextInt(client.osts.size()));
  }

  /** A stated limit: scattered pages may be given up if no path leads to their mount. */
  void drawBacklog(boolean canBeSynced) {
    hasBacklog = true;
    client.catchUp();
    client.bandwidth = 20e6 * (1 << random.nextInt(5));
    double seconds = 0.5 + random.nextDouble() * List.of(6, 35, 500).get(random.nextInt(3));
    ModelFile file = client.newFile("closed", someOsts());
    boolean isScattered = random.nextInt(4) == 0 && canBeSynced;
    for (ModelOst ost : file.stripes) {
      ost.accept(file, (long) (client.bandwidth * seconds / file.stripes.size()));
      ost.isScattered = isScattered;
    }
    world.history.note(
        () ->
            client.unwritten()
                + " bytes take "
                + client.timeToWrite()
                + (isScattered ? " once asked for" : ""));
  }

  /** It writes faster than the link, from now on or from its SIGTERM. */
  void drawWriter(ModelProcess writer) {
    client.catchUp();
    client.bandwidth =
        hasBacklog ? client.bandwidth : 4.0 * ModelOst.MIB * (1 << random.nextInt(7));
    output = client.newFile("output", someOsts());
    output.writer = writer;
    output.waitsForSigterm = random.nextBoolean();
    world.history.note(
        () ->
            "pid %d writes to %d OSTs%s, over a link of %.0f bytes a second%s"
                .formatted(
                    writer.id.pid(),
                    output.stripes.size(),
                    output.waitsForSigterm ? " from its SIGTERM" : "",
                    client.bandwidth,
                    client.hasStats ? "" : ", with no debugfs"));
  }
}
