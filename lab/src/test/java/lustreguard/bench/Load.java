package lustreguard.bench;

import java.util.List;
import lustreguard.testing.Crowd;
import lustreguard.testing.Node;
import lustreguard.testing.Program;

/**
 * A row of the speed table: a job whose ranks die of SIGTERM, on a node that may be crowded.
 *
 * @param key its name on the command line
 * @param busy whether each rank computes, and does not sleep
 * @param containers idle namespaces, each with a copy of 500 mounts
 */
record Load(String key, String title, int ranks, int filesEach, boolean busy, int containers) {
  static final List<Load> ALL =
      List.of(
          new Load("one", "one holder", 1, 1, false, 0),
          new Load("ranks", "176 ranks, 35,200 files", 176, 200, false, 0),
          new Load("busy", "the same, using every core", 176, 200, true, 0),
          new Load("ranks-x10", "1,760 ranks, 352,000 files", 1760, 200, false, 0),
          new Load("namespaces-tenth", "18 namespaces of 500 mounts", 1, 1, false, 18),
          new Load("namespaces", "176 namespaces of 500 mounts", 1, 1, false, 176));

  static Load named(String key) {
    return ALL.stream()
        .filter(load -> load.key.equals(key))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    key + " is not a row: " + ALL.stream().map(Load::key).toList()));
  }

  /** The job's pid is its process group's too. */
  Program start(Node node) {
    if (containers > 0) {
      Crowd.homes(node, 500);
      Crowd.containers(node, containers);
    }
    // The ranks begin to compute together, or the last would take minutes to start.
    return node.job(
        """
        py 'files = [open(M + "/job/data") for _ in range(%d)]
        gate, opener = os.pipe()
        if all(os.fork() for _ in range(%d)): os.write(1, b"ready")
        os.close(opener); os.read(gate, 1)
        while True: %s'
        """
            .formatted(filesEach, ranks - 1, busy ? "pass" : "time.sleep(600)"));
  }
}
