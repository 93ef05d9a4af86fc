/** What survives a restart of the agent, and the lock that lets one process release at a time. */
@NullMarked
package lustreguard.state;

import org.jspecify.annotations.NullMarked;
