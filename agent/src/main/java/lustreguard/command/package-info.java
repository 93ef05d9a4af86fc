/** What the node's and the operator's commands share: their conventions, and their man page. */
@NullMarked
package lustreguard.command;

import org.jspecify.annotations.NullMarked;
