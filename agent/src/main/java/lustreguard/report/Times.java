package lustreguard.report;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lustreguard.settings.Durations;
import lustreguard.text.Text;

/** Reads a time as people type it, or paste it from a record, sacct or the report itself. */
public final class Times {
  private static final Pattern DAYS =
      Pattern.compile("([0-9]{1,4}) *(d|days?|w|weeks?)(?![a-z])(.*)");
  private static final Pattern CLOCK = Pattern.compile("[0-9]{1,2}:[0-9]{2}(:[0-9]{2})?");
  private static final DateTimeFormatter DATE =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendPattern("uuuu-M-d[['T'][ ]")
          .appendPattern("H:mm[:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
          .appendPattern("][ ][XXX][X]]")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private Times() {}

  /** A time without a zone is in that of {@code now}. */
  public static Instant parse(String text, ZonedDateTime now) {
    String plain = text.strip().toLowerCase(Locale.ROOT).replaceAll("\\h+", " ");
    try {
      if (plain.equals("today") || plain.equals("yesterday")) {
        return now.toLocalDate()
            .minusDays(plain.equals("today") ? 0 : 1)
            .atStartOfDay(now.getZone())
            .toInstant();
      }
      if (CLOCK.matcher(plain).matches()) {
        ZonedDateTime today =
            now.with(LocalTime.parse(plain, DateTimeFormatter.ofPattern("H:mm[:ss]")));
        return (today.isAfter(now) ? today.minusDays(1) : today).toInstant();
      }
      if (plain.matches("[0-9]{4}[-/].*")) {
        return date(plain, now);
      }
      if (plain.endsWith(" gmt")) {
        return DateTimeFormatter.RFC_1123_DATE_TIME.parse(
            plain.replaceFirst("^[a-z]+,? ", ""), Instant::from);
      }
      return now.toInstant().minus(span(plain.replaceFirst("^(now)?-| ago$", "")));
    } catch (DateTimeException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          Text.quote(Text.shorten(text, 60))
              + " is not a time such as 12h, 2d, yesterday, 18:00, 2026-03-01 or \"2026-03-01 18:00\"",
          e);
    }
  }

  private static Instant date(String plain, ZonedDateTime now) {
    // Other zones' abbreviations are ambiguous, but the report's own times must paste back.
    String local = plain.replace('/', '-').replaceFirst(" ?(utc|gmt)$", "z");
    for (ZonedDateTime season : List.of(now, now.minusMonths(4), now.minusMonths(8))) {
      String name = Words.zone(season).toLowerCase(Locale.ROOT);
      local =
          local.replaceFirst(
              "(?<=:\\d\\d) " + Pattern.quote(name) + "$", season.getOffset().getId());
    }
    TemporalAccessor found =
        DATE.parseBest(local, ZonedDateTime::from, LocalDateTime::from, LocalDate::from);
    if (found instanceof LocalDate day) {
      return day.atStartOfDay(now.getZone()).toInstant();
    }
    return Instant.from(found instanceof LocalDateTime time ? time.atZone(now.getZone()) : found);
  }

  private static Duration span(String plain) {
    Matcher days = DAYS.matcher(plain);
    if (!days.matches()) {
      return Durations.parse(plain);
    }
    Duration whole =
        Duration.ofDays(Long.parseLong(days.group(1)) * (days.group(2).startsWith("w") ? 7 : 1));
    return days.group(3).isBlank() ? whole : whole.plus(Durations.parse(days.group(3)));
  }
}
