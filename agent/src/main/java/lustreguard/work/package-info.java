/**
 * Where decisions meet threads: the loop that gives them turns, and the workers that make their
 * blocking calls.
 */
@NullMarked
package lustreguard.work;

import org.jspecify.annotations.NullMarked;
