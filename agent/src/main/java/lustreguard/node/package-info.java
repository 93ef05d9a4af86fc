/**
 * The edge between the decisions and the node: one interface, the real node behind it, and a dry
 * run.
 */
@NullMarked
package lustreguard.node;

import org.jspecify.annotations.NullMarked;
