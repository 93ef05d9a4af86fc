package lustreguard.report;

import lustreguard.record.Outcome;
import lustreguard.text.Text;

/** How a node went: a release's {@link Outcome}, or one of the ways to go without one. */
enum Fate {
  RELEASED("let go cleanly"),
  UNCONFIRMED("disconnected, but a server did not answer or data was given up"),
  LOCKS_DROPPED("still connected, but with no locks and no unwritten data"),
  HELD("still connected, so other nodes may have waited for its locks"),
  UNFINISHED("the release began and never ended"),
  IDLE("went with no release, but had no job, no locks and nothing unwritten"),
  VANISHED("went with no release at all"),
  CRASHED("went down with no release, and came back");

  final String meaning;

  Fate(String meaning) {
    this.meaning = meaning;
  }

  static Fate of(Outcome outcome) {
    return switch (outcome) {
      case RELEASED -> RELEASED;
      case UNCONFIRMED -> UNCONFIRMED;
      case LOCKS_DROPPED -> LOCKS_DROPPED;
      case HELD -> HELD;
    };
  }

  boolean hasRecord() {
    return compareTo(HELD) <= 0;
  }

  boolean isGone() {
    return this == RELEASED || this == UNCONFIRMED;
  }

  /** Whether the node went without even beginning a release. */
  boolean isSilent() {
    return this == IDLE || this == VANISHED || this == CRASHED;
  }

  @Override
  public String toString() {
    return Text.label(this);
  }
}
