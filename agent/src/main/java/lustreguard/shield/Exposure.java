package lustreguard.shield;

import org.jspecify.annotations.Nullable;

/**
 * What a sudden death would cost now, on the guarded Lustre file systems.
 *
 * @param shield whether the shield is on
 * @param unwrittenBytes null if any target's cannot be read
 * @param lockedObjects the files and directories that it has locks on; null likewise
 */
public record Exposure(
    boolean shield, @Nullable Long unwrittenBytes, @Nullable Long lockedObjects) {}
