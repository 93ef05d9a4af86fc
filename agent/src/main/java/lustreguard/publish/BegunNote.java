package lustreguard.publish;

import static java.util.Objects.requireNonNull;

import lustreguard.record.Underway;

/** A node's word that a release has begun. It is removed once the record is written. */
public record BegunNote(int format, Author author, Underway release) {
  public BegunNote {
    requireNonNull(author);
    requireNonNull(release);
  }
}
