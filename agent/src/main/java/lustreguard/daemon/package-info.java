/** The running agent: its few named threads, and its socket. */
@NullMarked
package lustreguard.daemon;

import org.jspecify.annotations.NullMarked;
