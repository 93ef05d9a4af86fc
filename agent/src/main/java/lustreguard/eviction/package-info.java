/**
 * This VM's events and their progress: which call for a release, and when each may be acknowledged.
 */
@NullMarked
package lustreguard.eviction;

import org.jspecify.annotations.NullMarked;
