package lustreguard.record;

import lustreguard.text.Text;

/** How a release stands, from best to worst. */
public enum Outcome {
  RELEASED("the file system is gone from the kernel"),
  UNCONFIRMED("the client is gone, but a server did not answer or data was given up"),
  LOCKS_DROPPED("the client is still connected, but holds no locks and no unwritten data"),
  HELD("the file system is still in the kernel");

  private final String meaning;

  Outcome(String meaning) {
    this.meaning = meaning;
  }

  public String meaning() {
    return meaning;
  }

  /** Whether there is nothing left to wait for, so that the event may be acknowledged. */
  public boolean isGone() {
    return this == RELEASED || this == UNCONFIRMED;
  }

  /** As in JSON and in the journal: "locks-dropped". */
  @Override
  public String toString() {
    return Text.label(this);
  }
}
