/** Reads a template's {@code amlfs.*} keys, for the converge and for {@code template check}. */
@NullMarked
package lustreguard.amlfs;

import org.jspecify.annotations.NullMarked;
