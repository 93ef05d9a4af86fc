/**
 * The edge between the decisions and the node: one interface, the real node behind it, and a dry
 * run.
 */
@NullMarked
package lustreguard.kernel;

import org.jspecify.annotations.NullMarked;
