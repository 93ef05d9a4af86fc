/** What every scheduler's adapter takes and gives: commands in, facts out, and no policy. */
@NullMarked
package lustreguard.scheduler;

import org.jspecify.annotations.NullMarked;
