package lustreguard.state;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import lustreguard.record.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * What has been done about each event, so that a restarted agent does not do it again.
 *
 * @param reported each an event's id and an outcome
 * @param dismissed the evictions that an administrator has undone
 * @param forgotten how many more events were acknowledged, long ago
 */
public record HandledEvents(
    List<String> reported, List<String> acknowledged, List<String> dismissed, Integer forgotten) {
  public static final String FILE = "events.json";
  public static final HandledEvents EMPTY = new HandledEvents(List.of(), List.of(), List.of(), 0);

  // Beyond those that are listed, since a poll can miss an event that the next one has again.
  private static final int REMEMBERED = 16;

  public HandledEvents {
    reported = List.copyOf(reported);
    acknowledged = List.copyOf(acknowledged);
    dismissed = List.copyOf(dismissed);
    // A stored file may lack this key.
    forgotten = requireNonNullElse(forgotten, 0);
  }

  public boolean hasReported(String eventId, @Nullable Outcome outcome) {
    return reported.contains(reportKey(eventId, outcome));
  }

  public HandledEvents withReported(String eventId, @Nullable Outcome outcome) {
    return new HandledEvents(
        with(reported, reportKey(eventId, outcome)), acknowledged, dismissed, forgotten);
  }

  public HandledEvents withAcknowledged(String eventId) {
    return new HandledEvents(reported, with(acknowledged, eventId), dismissed, forgotten);
  }

  public HandledEvents withDismissed(String eventId) {
    return new HandledEvents(reported, acknowledged, with(dismissed, eventId), forgotten);
  }

  /** Without the oldest of the events that are no longer listed. */
  public HandledEvents trimmed(List<String> listedIds) {
    List<String> stillKnown = trimmed(acknowledged, listedIds::contains);
    return new HandledEvents(
        trimmed(reported, key -> listedIds.stream().anyMatch(id -> key.startsWith(id + " "))),
        stillKnown,
        trimmed(dismissed, listedIds::contains),
        acknowledgements() - stillKnown.size());
  }

  private static List<String> trimmed(List<String> keys, Predicate<String> isListed) {
    return IntStream.range(0, keys.size())
        .filter(i -> i >= keys.size() - REMEMBERED || isListed.test(keys.get(i)))
        .mapToObj(keys::get)
        .toList();
  }

  /** Since the boot. */
  public int acknowledgements() {
    return acknowledged.size() + forgotten;
  }

  private static String reportKey(String eventId, @Nullable Outcome outcome) {
    return eventId + " " + outcome;
  }

  private static List<String> with(List<String> keys, String key) {
    return Stream.concat(keys.stream(), Stream.of(key)).distinct().toList();
  }
}
