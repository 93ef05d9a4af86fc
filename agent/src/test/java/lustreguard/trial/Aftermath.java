package lustreguard.trial;

import java.time.Duration;
import java.util.List;

/**
 * What a node's death left behind.
 *
 * @param cutShort whether the trial ended the stall, by evicting the node on the server
 * @param exports the connections that the server still had from the node
 */
record Aftermath(Duration stall, boolean cutShort, List<File> files, int exports) {
  /** Lost bytes are those that the job wrote, and that the other client finds absent or wrong. */
  record File(String name, long written, long lost) {}

  long written() {
    return files.stream().mapToLong(File::written).sum();
  }

  long lost() {
    return files.stream().mapToLong(File::lost).sum();
  }
}
