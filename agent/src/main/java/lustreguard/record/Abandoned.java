package lustreguard.record;

import static java.util.Objects.requireNonNull;

import java.util.List;

/**
 * Unwritten data that was given up, so that the client could disconnect before the VM went.
 *
 * @param target "lustrefs-OST0000"
 * @param bytes what was unwritten just before. Some of it was on its way, and may have arrived.
 */
public record Abandoned(String target, long bytes) {
  public Abandoned {
    requireNonNull(target);
  }

  public static long total(List<Abandoned> losses) {
    long bytes = 0;
    for (Abandoned loss : losses) {
      bytes += loss.bytes;
    }
    return bytes;
  }
}
