package lustreguard.report;

/** The report's first word. */
enum Verdict {
  CLEAN("Clean"),
  TROUBLE("Trouble"),
  /** No node was heard from, or nothing matches what was asked about. */
  UNKNOWN("Unknown");

  final String word;

  Verdict(String word) {
    this.word = word;
  }
}
