/** Keeps jobs from writing further ahead of the servers than a notice can carry. */
@NullMarked
package lustreguard.pacing;

import org.jspecify.annotations.NullMarked;
