/** Finds out which scheduler the node has, and makes its adapter. */
@NullMarked
package lustreguard.scheduler.detection;

import org.jspecify.annotations.NullMarked;
