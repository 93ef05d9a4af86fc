/**
 * What a release leaves behind, as the JSON that leaves the node. The operator's commands read it
 * with the same types.
 */
@NullMarked
package lustreguard.record;

import org.jspecify.annotations.NullMarked;
