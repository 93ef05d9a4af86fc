package lustreguard.trial;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Where a pair of guests has its files.
 *
 * @param home the disks and the saved states
 * @param logs the consoles, and what else belongs to one run
 * @param lasting whether the guests' writes change the home
 */
record Rig(Path kernel, Path home, Path logs, boolean lasting) {
  static final String REPORTS = "reports.disk";

  // A resumed guest must find a disk of the size that it knew.
  private static final long PARCEL_BYTES = 64 << 20;

  /** A tar file that the guests see as a disk, since they have no network to the host. */
  Path parcel() {
    return logs.resolve("parcel.disk");
  }

  /** The disk with the node's report-dir. */
  Path reports() {
    return (lasting ? home : logs).resolve(REPORTS);
  }

  /** The parcel gets the trees, each laid out as on the guest. */
  void prepare(Path... trees) throws IOException, InterruptedException {
    Files.createDirectories(logs);
    for (Path tree : trees) {
      Host.run("tar", "-rf", parcel(), "--mode=go=rX", "-C", tree, ".");
    }
    try (RandomAccessFile parcel = new RandomAccessFile(parcel().toFile(), "rw")) {
      parcel.setLength(PARCEL_BYTES);
    }
    if (!lasting) {
      Host.copy(home.resolve(REPORTS), reports());
    }
  }
}
