package lustreguard.simulation;

import lustreguard.linux.Device;
import lustreguard.linux.Mount;
import lustreguard.time.Moment;

/** One file system in the model's kernel. For Lustre, one client. */
final class Superblock {
  static final Device LUSTRE = new Device(1296, 295330);

  final String type;
  final String source;
  final Device device;
  final String instance;
  String options = "rw";
  boolean guarded;
  boolean tearingDown;
  boolean ended;
  Moment endedAt;

  /** Its server does not answer: no path leads through it, and a Lustre client cannot go. */
  boolean dead;

  /** For Lustre. */
  ModelClient client;

  Superblock(String type, String source, Device device, int number) {
    this.type = type;
    this.source = source;
    this.device = device;
    instance = Integer.toHexString(0xffff0000 + number);
  }

  boolean isLustre() {
    return type.equals(Mount.LUSTRE);
  }
}
