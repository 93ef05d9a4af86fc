package lustreguard.linux;

/** What a process does with a signal. */
public enum Disposition {
  /** It catches it, blocks it or waits for it, and so may save. */
  HANDLED,
  /** Also an interactive shell's, which may catch it and then does nothing. */
  IGNORED,
  DEFAULT,
  /** Nothing: it has ended, or is exiting. */
  ENDED
}
