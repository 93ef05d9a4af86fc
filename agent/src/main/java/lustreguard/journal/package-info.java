/** The log: what the agent tells the administrator, one line at a time. */
@NullMarked
package lustreguard.journal;

import org.jspecify.annotations.NullMarked;
