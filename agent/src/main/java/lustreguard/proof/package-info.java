/** Pure: readings over time give a file system's outcome, and the reasons for it. */
@NullMarked
package lustreguard.proof;

import org.jspecify.annotations.NullMarked;
