/** Where a record is sent, and what the running agent shows of itself. */
@NullMarked
package lustreguard.publish;

import org.jspecify.annotations.NullMarked;
