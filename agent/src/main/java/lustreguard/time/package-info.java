/** The only reader of the clock, and the arithmetic of deadlines. */
@NullMarked
package lustreguard.time;

import org.jspecify.annotations.NullMarked;
