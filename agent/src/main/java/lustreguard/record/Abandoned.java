package lustreguard.record;

import static java.util.Objects.requireNonNull;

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
}
