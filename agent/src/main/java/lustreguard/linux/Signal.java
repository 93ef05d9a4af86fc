package lustreguard.linux;

/** The signals that the agent sends. */
public enum Signal {
  SIGTERM(15),
  SIGCONT(18),
  SIGKILL(9);

  public final int number;

  Signal(int number) {
    this.number = number;
  }
}
