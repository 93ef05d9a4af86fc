package lustreguard.lustre;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One Lustre client: what a single {@code mount -t lustre} creates, and its binds share.
 *
 * @param instance the hexadecimal suffix that its entries in sysfs have in common
 * @param tearingDown its llite entry has gone, which happens before the last disconnect
 * @param targets the names of its osc and mdc devices
 */
public record Client(
    String fileSystemName, String instance, boolean tearingDown, List<String> targets) {
  /** As in /sys/fs/lustre/llite. */
  public String name() {
    return fileSystemName + "-" + instance;
  }

  /** With two of its OSTs and one of its MDTs, at most. */
  public Client sample() {
    Stream<String> osts = targets.stream().filter(Target::isOst).limit(2);
    Stream<String> mdts = targets.stream().filter(name -> !Target.isOst(name)).limit(1);
    return new Client(fileSystemName, instance, tearingDown, Stream.concat(osts, mdts).toList());
  }

  /** The name in a client's mount source, "10.0.0.4@tcp:/lustrefs/sub". A server's has none. */
  public static Optional<String> nameIn(String source) {
    int colon = source.indexOf(":/");
    int start = colon + 1;
    while (colon >= 0 && source.startsWith("/", start)) {
      start++;
    }
    int end = source.indexOf('/', start);
    return colon < 0 || start == source.length()
        ? Optional.empty()
        : Optional.of(source.substring(start, end < 0 ? source.length() : end));
  }
}
