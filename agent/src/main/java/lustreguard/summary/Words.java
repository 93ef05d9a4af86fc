package lustreguard.summary;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import lustreguard.text.Text;

/** The wording that the text and the page share. */
final class Words {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);
  private static final DateTimeFormatter ZONE = DateTimeFormatter.ofPattern("zzz", Locale.US);

  private Words() {}

  static String number(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  /** "1 node", "5,000 nodes". */
  static String count(long count, String noun) {
    return Text.count(count, noun).replace(count + " ", number(count) + " ");
  }

  /** The verb for that many. */
  static String were(long count) {
    return count == 1 ? "was" : "were";
  }

  static String duration(long millis) {
    return (millis < 0 ? "-" : "") + Text.duration(Duration.ofMillis(Math.abs(millis)));
  }

  static String time(Instant time, ZoneId zone) {
    return TIME.format(time.atZone(zone));
  }

  static String timeAndZone(Instant time, ZoneId zone) {
    return time(time, zone) + " " + zone(time.atZone(zone));
  }

  static String zone(ZonedDateTime time) {
    return ZONE.format(time);
  }

  /** "a, b and c". */
  static String list(List<String> items) {
    int last = items.size() - 1;
    return last < 1
        ? String.join("", items)
        : String.join(", ", items.subList(0, last)) + " and " + items.get(last);
  }

  /** "a, b and 7 more". */
  static String some(List<String> items, int most) {
    return items.size() <= most
        ? list(items)
        : String.join(", ", items.subList(0, most))
            + " and "
            + number(items.size() - most)
            + " more";
  }

  /** "Preempt, 29.6 s notice". */
  static String cause(Departure departure) {
    Long given = departure.notice().givenMs();
    return departure.cause()
        + (given == null ? "" : given == 0 ? ", no notice" : ", " + duration(given) + " notice");
  }

  /** What went wrong, or "". */
  static String harm(Departure departure) {
    return departure.abandonedBytes() == 0
        ? departure.detail()
        : "gave up "
            + Text.bytes(departure.abandonedBytes())
            + (departure.detail().isEmpty() ? "" : ": " + departure.detail());
  }
}
