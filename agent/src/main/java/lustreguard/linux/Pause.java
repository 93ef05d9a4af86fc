package lustreguard.linux;

/** Some of a process's threads, to be stopped as a debugger would. */
public record Pause(ProcessId process, Threads threads) {
  /** Which of them. */
  public enum Threads {
    MAIN,
    ALL_BUT_MAIN,
    ALL
  }
}
