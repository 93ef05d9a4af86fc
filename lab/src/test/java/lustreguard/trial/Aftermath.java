package lustreguard.trial;

import java.time.Duration;
import java.util.List;

/**
 * What a node's death left behind.
 *
 * @param exports the connections that the server still had from the node
 */
record Aftermath(Duration stall, List<File> files, int exports) {
  /** Lost bytes are those that the job wrote, and that the other client finds absent or wrong. */
  record File(String name, long written, long lost) {}

  long written() {
    return files.stream().mapToLong(File::written).sum();
  }

  long smallFilesDamaged() {
    return files.stream().filter(file -> file.written() <= 1 << 20 && file.lost() > 0).count();
  }

  long lost() {
    return files.stream().mapToLong(File::lost).sum();
  }
}
