package lustreguard.publish;

import java.time.Instant;

/** A node's word that Azure cancelled the event of this record, and that it is back at work. */
public record RestoredNote(int format, Instant restoredAt) {}
