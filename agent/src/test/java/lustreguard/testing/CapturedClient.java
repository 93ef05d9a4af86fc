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

  /**
   * With no lock, and nothing unwritten. The stand-in gets the client's source, so that the client
   * ends with it in the agent's rehearsal, which would otherwise wait and leave its code cold.
   */
  public static void showIdle(Node node, String version) {
    show(node, version);
    node.box.sh("umount -n $DIR/lustre; mount -n -t tmpfs 10.9.0.1@tcp:/lustrefs $DIR/lustre");
    node.box.sh(
        "find /sys/fs/lustre -name resource_count -o -name cur_dirty_bytes | xargs sed -i c0");
  }

  /** Copies the first OST, to make that many from the capture's two. */
  public static void growTo(Node node, int osts) {
    node.box.sh(
        """
        for first in /sys/{fs,kernel/debug}/lustre/osc/*-OST0000-* /sys/fs/lustre/ldlm/namespaces/*-OST0000-*; do
            for name in $(seq 2 %d | xargs -r printf 'OST%%04x '); do cp -r "$first" "${first/OST0000/$name}"; done
        done
        """
            .formatted(osts - 1));
  }
}
