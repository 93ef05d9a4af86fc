package lustreguard.testing;

/**
 * Shows a node what {@code scripts/trial} captured of a real client, as a lazy unmount leaves it.
 */
public final class CapturedClient {
  private CapturedClient() {}

  /** Beside the node's stand-in, which stays mounted. */
  public static void show(Node node, String version) {
    node.box.sh("for d in /sys/fs /sys/kernel /proc/fs; do mount -n -t tmpfs captured $d; done");
    Fixtures.resource("lustre/" + version + "/installed/parameters.txt")
        .lines()
        .map(line -> line.split(":", 2))
        .forEach(file -> node.box.write(file[0], file[1] + "\n"));
  }
}
