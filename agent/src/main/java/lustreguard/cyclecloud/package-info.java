/** jetpack, CycleCloud's daemon on each node: asking it, its log, and editing its hook scripts. */
@NullMarked
package lustreguard.cyclecloud;

import org.jspecify.annotations.NullMarked;
