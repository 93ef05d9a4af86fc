/** Grid Engine's commands and processes. */
@NullMarked
package lustreguard.scheduler.gridengine;

import org.jspecify.annotations.NullMarked;
