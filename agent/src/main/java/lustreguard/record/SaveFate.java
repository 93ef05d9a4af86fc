package lustreguard.record;

import lustreguard.text.Text;

/** What came of a job's or a process's time to save, as a record's key {@code fate} has it. */
public enum SaveFate {
  /** It exited by itself after handling the signal. */
  SAVED,
  /** It was not saving when it died or was killed. */
  ENDED,
  /** It was ended while it was saving. */
  CUT_SHORT;

  private final String label = Text.label(this);

  public String label() {
    return label;
  }
}
