/** Keeps small what a death with no notice would cost. */
@NullMarked
package lustreguard.shield;

import org.jspecify.annotations.NullMarked;
