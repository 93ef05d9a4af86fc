package lustreguard.record;

import lustreguard.text.Text;

/**
 * A process that was signalled, or that the scheduler signalled in the agent's place.
 *
 * @param signal the last that it got: "SIGTERM", "SIGKILL", or "scheduler"
 */
public record Victim(
    int pid, long startTicks, long uid, String user, String command, String holds, String signal) {
  public boolean wasKilled() {
    return signal.equals("SIGKILL");
  }

  public String describe() {
    return "pid "
        + pid
        + ", user "
        + user
        + ", command "
        + Text.quote(command)
        + " ("
        + holds
        + ")";
  }
}
