package lustreguard.state;

import java.util.List;
import java.util.stream.Stream;
import lustreguard.record.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * What has been done about each event, so that a restarted agent does not do it again.
 *
 * @param reported each an event's id and an outcome
 * @param dismissed the evictions that an administrator has undone
 */
public record Ledger(List<String> reported, List<String> acknowledged, List<String> dismissed) {
  public static final String FILE = "events.json";
  public static final Ledger EMPTY = new Ledger(List.of(), List.of(), List.of());

  public Ledger {
    reported = List.copyOf(reported);
    acknowledged = List.copyOf(acknowledged);
    dismissed = List.copyOf(dismissed);
  }

  public boolean hasReported(String eventId, @Nullable Outcome outcome) {
    return reported.contains(reportKey(eventId, outcome));
  }

  public Ledger withReported(String eventId, @Nullable Outcome outcome) {
    return new Ledger(with(reported, reportKey(eventId, outcome)), acknowledged, dismissed);
  }

  public Ledger withAcknowledged(String eventId) {
    return new Ledger(reported, with(acknowledged, eventId), dismissed);
  }

  public Ledger withDismissed(String eventId) {
    return new Ledger(reported, acknowledged, with(dismissed, eventId));
  }

  private static String reportKey(String eventId, @Nullable Outcome outcome) {
    return eventId + " " + outcome;
  }

  private static List<String> with(List<String> keys, String key) {
    return Stream.concat(keys.stream(), Stream.of(key)).distinct().toList();
  }
}
