package lustreguard.text;

import java.util.List;

/** Ends a command with plain words and an exit status, and no stack trace. */
public final class Failure extends RuntimeException {
  private final int status;
  private final List<String> lines;

  private Failure(int status, List<String> lines) {
    super(String.join("; ", lines));
    this.status = status;
    this.lines = List.copyOf(lines);
  }

  /** The command could not do its job: exit status 1. */
  public static Failure of(String message) {
    return new Failure(1, List.of(message));
  }

  /** Bad usage, settings or input: exit status 2. */
  public static Failure usage(String message) {
    return usage(List.of(message));
  }

  public static Failure usage(List<String> problems) {
    return new Failure(2, problems);
  }

  public int status() {
    return status;
  }

  public List<String> lines() {
    return lines;
  }
}
