/** Asking jetpack, CycleCloud's own daemon, about the node, and writing to its log. */
@NullMarked
package lustreguard.cyclecloud;

import org.jspecify.annotations.NullMarked;
