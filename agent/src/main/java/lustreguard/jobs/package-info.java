/** Each job's warning, SIGTERM, time to save and requeue, as a machine. */
@NullMarked
package lustreguard.jobs;

import org.jspecify.annotations.NullMarked;
