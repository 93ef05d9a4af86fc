package lustreguard.release;

import java.util.Optional;
import lustreguard.time.Moment;

/**
 * What one turn of a release allows each of its file systems.
 *
 * @param maySweep whether users' processes may be killed on a guess
 * @param abandonBy the deadline against which unwritten data may be given up, if there is one
 * @param isGraceHeldOpen hooks or jobs are running, and may want a file system that they do not
 *     hold now
 */
record ReleaseConditions(boolean maySweep, Optional<Moment> abandonBy, boolean isGraceHeldOpen) {
  static final ReleaseConditions NONE = new ReleaseConditions(false, Optional.empty(), false);
}
