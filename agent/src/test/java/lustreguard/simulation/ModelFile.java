package lustreguard.simulation;

import java.util.List;
import lustreguard.linux.Liveness;

/** A file on Lustre, and the process that writes it as fast as Lustre lets it. */
final class ModelFile {
  static final String DIRECTORY = "/lustre";

  final String name;
  final List<ModelOst> stripes;

  /** Null for a file whose writer had ended before the model began. */
  ModelProcess writer;

  /** It is a checkpoint, which is begun at the writer's SIGTERM. */
  boolean waitsForSigterm;

  /** In bytes a second. */
  double speed = 1e9;

  long accepted;
  long lost;

  ModelFile(String name, List<ModelOst> stripes) {
    this.name = name;
    this.stripes = stripes;
  }

  boolean isBeingWritten() {
    return writer != null
        && writer.liveness == Liveness.RUNNING
        && writer.holdsGuarded()
        && (!waitsForSigterm || writer.askedAt != null);
  }
}
