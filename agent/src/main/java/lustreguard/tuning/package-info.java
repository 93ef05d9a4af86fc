/** The one owner of every Lustre parameter that the agent changes. */
@NullMarked
package lustreguard.tuning;

import org.jspecify.annotations.NullMarked;
