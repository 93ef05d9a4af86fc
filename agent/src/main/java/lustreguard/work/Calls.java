package lustreguard.work;

import java.util.concurrent.Callable;

/** Takes a machine's actions to the edge. Each result comes back in a later turn, or never. */
public interface Calls {
  /** Separate workers, so that nothing stuck on the side can hold up the release. */
  enum Lane {
    /** Finding, signalling, unmounting, proving and acknowledging. */
    RELEASE,
    /** Whatever waits for a disk or another program. */
    SIDE,
    /** What is done to each of Lustre's targets, of which hundreds may be silent. */
    SERVER
  }

  <T> Call<T> start(Lane lane, Callable<T> action);
}
