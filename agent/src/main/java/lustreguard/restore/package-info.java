/** Undoing a release. */
@NullMarked
package lustreguard.restore;

import org.jspecify.annotations.NullMarked;
