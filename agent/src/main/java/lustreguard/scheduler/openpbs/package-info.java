/** OpenPBS's commands and processes. */
@NullMarked
package lustreguard.scheduler.openpbs;

import org.jspecify.annotations.NullMarked;
