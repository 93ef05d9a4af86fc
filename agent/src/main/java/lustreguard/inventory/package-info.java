/**
 * What is guarded, where it is mounted, what rests on it and who holds it. Each answer is an
 * immutable snapshot.
 */
@NullMarked
package lustreguard.inventory;

import org.jspecify.annotations.NullMarked;
