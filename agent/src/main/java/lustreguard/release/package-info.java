/** The release, as state machines: time and observations go in, and actions come out. */
@NullMarked
package lustreguard.release;

import org.jspecify.annotations.NullMarked;
