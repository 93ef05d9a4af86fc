/** Gets a release's unwritten data to the servers, or gives it up in time. Decisions only. */
@NullMarked
package lustreguard.flush;

import org.jspecify.annotations.NullMarked;
