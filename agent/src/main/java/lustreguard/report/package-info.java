/** Where a record is sent, and what the running agent shows of itself. */
@NullMarked
package lustreguard.report;

import org.jspecify.annotations.NullMarked;
