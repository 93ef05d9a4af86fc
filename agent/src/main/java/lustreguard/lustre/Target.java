package lustreguard.lustre;

import java.time.Duration;
import java.util.Optional;

/**
 * One client's connection to one OST or MDT.
 *
 * @param name as in sysfs: "lustrefs-OST0000-osc-ffff8bca2b845800"
 * @param state such as FULL or DISCONN; empty where debugfs cannot be read
 * @param active false once an administrator or a forced unmount has abandoned the target
 * @param lockedObjects how many it has locks on; -1 if the count cannot be read
 * @param dirtyBytes what it has yet to write; -1 likewise
 */
public record Target(
    String name, String state, boolean active, long lockedObjects, long dirtyBytes) {
  /** Lustre's default for an OST. */
  public static final long USUAL_RPC_BYTES = 4 << 20;

  private static final long LITTLE = 2 * USUAL_RPC_BYTES;
  // So that to read them all, again and again, takes a few hundredths of a core.
  private static final long REST_MILLIS_PER_TARGET = 2;

  public static boolean isOst(String name) {
    return name.startsWith("-osc", name.lastIndexOf('-') - "-osc".length());
  }

  /** The interval, or a longer one for very many targets. */
  public static Duration readingInterval(Duration wanted, int targets) {
    return Duration.ofMillis(Math.max(wanted.toMillis(), REST_MILLIS_PER_TARGET * targets));
  }

  /** Whether it has too much to write for all of it to be sent at once. */
  public boolean hasBacklog() {
    return dirtyBytes > LITTLE;
  }

  public Target withDirtyBytes(Optional<String> read) {
    // Not every version shows an MDT's.
    long bytes = Math.max(isOst(name) ? -1 : 0, Parameter.number(read));
    return new Target(name, state, active, lockedObjects, bytes);
  }

  /** "lustrefs-OST0000". */
  public String label() {
    return name.substring(0, Math.max(name.lastIndexOf("-osc-"), name.lastIndexOf("-mdc-")));
  }

  /** What is wrong with the connection, if anything is known to be. */
  public Optional<String> trouble() {
    // NEW is a target that was retired before this client mounted: it never held anything there.
    if (state.equals("NEW")) {
      return Optional.empty();
    }
    if (!active) {
      return Optional.of(label() + " is deactivated");
    }
    boolean connected = state.isEmpty() || state.equals("FULL") || state.equals("IDLE");
    return connected ? Optional.empty() : Optional.of(label() + " is " + state);
  }
}
