package lustreguard.report;

/** A file that could not be read, and why not. */
record Damaged(String file, String reason) {}
