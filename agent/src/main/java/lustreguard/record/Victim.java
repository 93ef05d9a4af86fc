package lustreguard.record;

import static java.util.Objects.requireNonNullElse;

import lustreguard.text.Text;

/**
 * A process that was signalled, or that the scheduler signalled in the agent's place.
 *
 * @param signal the last that it got: "SIGTERM", "SIGKILL", or "scheduler"
 * @param fate a {@link SaveFate}'s label, or "" if its end was not seen
 */
public record Victim(
    int pid,
    long startTicks,
    long uid,
    String user,
    String command,
    String holds,
    String signal,
    String fate) {
  public Victim {
    // A stored file may lack this key.
    fate = requireNonNullElse(fate, "");
  }

  public Victim(
      int pid,
      long startTicks,
      long uid,
      String user,
      String command,
      String holds,
      String signal) {
    this(pid, startTicks, uid, user, command, holds, signal, "");
  }

  public Victim with(SaveFate seen) {
    return new Victim(pid, startTicks, uid, user, command, holds, signal, seen.label());
  }

  public boolean wasCutShort() {
    return fate.equals(SaveFate.CUT_SHORT.label());
  }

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
