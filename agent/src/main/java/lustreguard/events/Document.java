package lustreguard.events;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import lustreguard.text.JsonCodec;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import lustreguard.time.Moment;
import lustreguard.time.NoticeTimes;
import org.jspecify.annotations.Nullable;

/**
 * One reply to a poll.
 *
 * @param unreadable how many entries were not events at all
 * @param receivedAt by the clock that the events' dates should be compared with
 */
public record Document(List<Event> events, int unreadable, Instant receivedAt, Moment received) {
  // A request that took longer than this waited before its reply was dated, and not after.
  private static final Duration LONGEST_TRANSIT = Duration.ofSeconds(5);
  private static final Duration LONGEST_NOTICE = Duration.ofDays(365);

  static Document quiet(Clock clock) {
    return new Document(List.of(), 0, clock.wallTime(), clock.now());
  }

  /** When the VM may be taken, whatever this machine's wall clock does. Empty if it is not said. */
  public Optional<Moment> deadlineOf(Event event) {
    return event
        .due()
        .map(due -> Duration.between(receivedAt, due))
        .map(
            notice ->
                notice.isNegative()
                    ? Duration.ZERO
                    : Collections.min(List.of(notice, LONGEST_NOTICE)))
        .map(received::plus);
  }

  /** Untyped, so that one entry of a shape never seen before cannot hide the others. */
  public static Document parse(byte[] body, String dateHeader, Duration took, Clock clock)
      throws IOException {
    Object root;
    try {
      root = JsonCodec.EXACT.anyFrom(body);
    } catch (JsonProcessingException e) {
      throw new IOException(
          body.length == 0 ? "the reply is empty" : "the reply is cut short or is not JSON", e);
    }
    if (!(root instanceof Map<?, ?> reply && reply.get("Events") instanceof List<?> entries)) {
      throw new IOException("the reply has no list of events");
    }
    List<Event> events = new ArrayList<>();
    for (Object entry : entries) {
      if (entry instanceof Map<?, ?> fields && !text(fields.get("EventType")).isEmpty()) {
        events.add(event(fields));
      }
    }
    return dated(
        events,
        entries.size() - events.size(),
        events.isEmpty() ? Optional.empty() : date(dateHeader),
        took,
        clock);
  }

  /** A reply that has just come, with its Date header and the time that the request took. */
  public static Document dated(
      List<Event> events, int unreadable, Optional<Instant> date, Duration took, Clock clock) {
    return new Document(events, unreadable, present(date, took, clock.wallTime()), clock.now());
  }

  /**
   * The header has whole seconds only. So this machine's clock governs while it fits the header,
   * and otherwise the middle of the header's second does.
   */
  private static Instant present(Optional<Instant> date, Duration took, Instant local) {
    Duration longest =
        NoticeTimes.DATE_RESOLUTION.plus(Collections.min(List.of(took, LONGEST_TRANSIT)));
    return date.filter(server -> local.isBefore(server) || local.isAfter(server.plus(longest)))
        .map(server -> server.plus(NoticeTimes.DATE_RESOLUTION.dividedBy(2)))
        .orElse(local);
  }

  private static Event event(Map<?, ?> fields) {
    Object resources = fields.get("Resources");
    return new Event(
        text(fields.get("EventId")),
        text(fields.get("EventType")),
        text(fields.get("EventStatus")),
        date(text(fields.get("NotBefore"))).orElse(null),
        resources instanceof List<?> names
            ? names.stream().map(Document::text).toList()
            : resources instanceof String name ? List.of(name) : List.of(),
        text(fields.get("EventSource")),
        Text.shorten(text(fields.get("Description")), 1000));
  }

  static String text(@Nullable Object value) {
    return value == null || value instanceof Map || value instanceof List
        ? ""
        : value.toString().strip();
  }

  /** RFC 1123 or ISO 8601. The weekday is dropped, since Azure's own samples have wrong ones. */
  static Optional<Instant> date(String text) {
    String plain =
        text.strip().replaceFirst("^\\p{Alpha}+,? *", "").replaceFirst("(?i)UTC$", "GMT");
    DateTimeFormatter format =
        plain.contains(" ")
            ? DateTimeFormatter.RFC_1123_DATE_TIME.withResolverStyle(ResolverStyle.STRICT)
            : DateTimeFormatter.ISO_OFFSET_DATE_TIME;
    try {
      return plain.isEmpty() ? Optional.empty() : Optional.of(format.parse(plain, Instant::from));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }
}
