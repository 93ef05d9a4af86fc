package lustreguard.scheduler;

import java.util.Set;

/**
 * A job that was submitted lately.
 *
 * @param session of the process that submitted it, or 0 if the scheduler does not say
 * @param besideScriptOf the ids of the jobs whose script runs on the host that it came from
 */
public record Submission(
    String id, String user, String name, String command, int session, Set<String> besideScriptOf) {}
