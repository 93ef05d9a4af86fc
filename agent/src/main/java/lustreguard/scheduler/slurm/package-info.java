/** Slurm's commands and processes. */
@NullMarked
package lustreguard.scheduler.slurm;

import org.jspecify.annotations.NullMarked;
